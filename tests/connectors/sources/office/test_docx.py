import docx

from tests.connectors.sources.files import (
    busy_word,
    known_of,
    load,
    saved,
    text_of,
    word,
)


def test_a_word_document_gives_all_its_text_and_its_authors():
    [part] = load("a.docx", busy_word())
    assert {
        "Dr Tiphaine Marchadour",
        "Ajout validé. Lien.",
        "Copie au Dr Rozenn Tanguy",
        "Revue avec Mme Vasseur, au 06 39 98 12 34, sous apixaban.",
        "Créatinine\t88 µmol/L",
        "Écrire à cardio@hopital.example",
        "Commentaire : À revoir avec le Dr Kermarrec",
        "Texte supprimé : Vu par M. Guivarch",
    } < set(part.page_content.splitlines())
    assert {value for _, value in known_of([part])} == {
        "Gwenaëlle Quiniou",
        "Loïc Penhoat",
        "Yannick Abgrall",
    }


def test_an_inserted_symbol_keeps_a_doses_unit():
    document = word("Lévothyrox 50 ")
    run = document.paragraphs[0].add_run("g")
    symbol = f'<w:sym {docx.oxml.ns.nsdecls("w")} w:font="Symbol" w:char="F06D"/>'
    run.element.insert(0, docx.oxml.parse_xml(symbol))
    assert "Lévothyrox 50 µg" in text_of("a.docx", saved(document))
