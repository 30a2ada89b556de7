import os

import pytest
from hypothesis import given, strategies as st

from paravent.connectors.sources.decoding import decode
from paravent.connectors.sources.formats import loader_for
from paravent.connectors.sources.listing import list_files
from paravent.connectors.sources.source import Source
from paravent.connectors.sources.text.plain import TextLoader
from paravent.errors import InputError
from tests.connectors.sources.files import LETTER, known_of, load, text_of


@given(
    st.lists(
        st.sampled_from(["Né", "à", "Sète", "Œdème", "5 €", "l’été…", "Noël", "1;2", "É", "\n", "µg"]),
        min_size=1,
    ),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_every_encoding_and_line_ending_gives_one_text(words, encoding, ending):
    text = " ".join(words)
    assert decode(text.replace("\n", ending).encode(encoding)) == text


@pytest.mark.parametrize("text", ["", "é", "5 €", "l’été…", "1;décédé\n" * 40, "NomPrénomNéLe", "SÃO PAULO"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_text_that_looks_like_noise_is_read_all_the_same(text, encoding):
    assert text_of("a.txt", f"{text}.".encode(encoding)) == f"{text}."


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize(("ending", "notes"), [(b"", 0), (b"\xb5g", 1)])
def test_a_stray_byte_that_garbles_the_accents_is_reported(name, ending, notes):
    loader = loader_for(Source(name, "a;b\nHélène;12 ".encode() + ending))
    loader.load()
    assert ["garbled" in note for note in loader.notes] == [True] * notes


def test_a_colour_code_is_not_glued_to_a_name():
    assert decode(b"\x1b[32mOdile\x1b[0m") == "Odile"


def test_a_loader_gives_the_name_as_source_and_the_full_path_as_origin(tmp_path):
    (tmp_path / "lettre.md").write_text(LETTER, encoding="utf-8")
    [part] = TextLoader(tmp_path / "lettre.md").load()
    assert (part.page_content, part.metadata) == (LETTER, {"source": "lettre.md"})
    assert part.origin == str((tmp_path / "lettre.md").resolve())


def test_a_folder_is_listed_in_order_without_system_files(tmp_path):
    for name in ("b/2.txt", "a/1.txt", ".git/x", "a/.DS_Store", "a/~$lettre.docx", "Thumbs.db"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("x")
    assert [entry.source.name for entry in list_files([tmp_path, tmp_path / "a"])] == ["a/1.txt", "b/2.txt"]


def test_a_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe.txt")
    with pytest.raises(InputError, match="not an ordinary file"):
        TextLoader(tmp_path / "pipe.txt").load()


def test_html_keeps_tables_comments_and_author_and_drops_code():
    page = (
        '<html><head><meta name="author" content="Yann Kermarrec"><style>p{}</style></head><body>'
        "<p>Mme Vas<b>seur</b> &eacute;volue\n bien.<br>Revue.</p><script>x=1</script><!-- à relire -->"
        "<table><tr><td><p>Hb</p></td><td>12</td></tr><tr><td>Na</td><td>140</td></tr></table>"
    )
    assert text_of("a.html", page).splitlines() == [
        "Mme Vasseur évolue bien.", "Revue.", "Hb\t12", "Na\t140", "",
        "Commentaire : à relire", "Auteur : Yann Kermarrec",
    ]  # fmt: skip


def test_rtf_gives_what_lies_beside_the_body():
    rtf = (
        r"{\rtf1\ansi\ansicpg1252{\info{\author Yann Kermarrec}}{\header Dr Marchadour\par}"
        r"Mme Vas{\*\atnauthor Rozenn Tanguy}{\*\annotation \'c0 revoir}seur "
        r"{\deleted Guivarch}\'e9volue.\par "
        r"{\shp{\*\shpinst{\shptxt Encadr\u233?}}}\trowd Hb\cell 12\cell\row"
        r"{\footer Page un}}"
    )
    assert text_of("a.rtf", rtf).splitlines() == [
        "Dr Marchadour", "", "Mme Vasseur évolue.", "Hb\t12", "Relu par : Rozenn Tanguy",
        "Commentaire : À revoir",
        "Texte supprimé : Guivarch", "", "Encadré", "", "Page un", "Auteur : Yann Kermarrec",
    ]  # fmt: skip


VTT = (
    "WEBVTT\n\nNOTE essai\n\n1\n00:01.000 --> 00:02.000\n<v Dr Kermarrec>Votre numéro ?</v>\n\n"
    "00:02.000 --> 00:04.000\n<v Patiente>Zéro six, trente-neuf,\n\n00:04.000 --> 00:05.000\n<i>douze</i>.\n"
)
SRT = (
    "1\n00:00:01,000 --> 00:00:02,000\nDr Kermarrec : Votre numéro ?\n\n"
    "2\n00:00:02,000 --> 00:00:04,000\n- Patiente: Zéro six, trente-neuf,\n\n"
    "3\n00:00:04,000 --> 00:00:05,000\ndouze.\n"
)


@pytest.mark.parametrize(("name", "content"), [("a.vtt", VTT), ("a.srt", SRT), ("a.txt", SRT)])
def test_cues_are_joined_and_named_speakers_are_known(name, content):
    [part] = load(name, content)
    assert part.page_content == "Dr Kermarrec : Votre numéro ?\nPatiente : Zéro six, trente-neuf, douze.\n"
    assert known_of([part]) == {("PERSON", "Kermarrec")}


def test_a_dialogue_has_speakers_and_a_form_has_none():
    dialogue = "[00:01] Maïwenn : Bonjour, vous dormez ?\nOdile : Oui, je dors.\nMaïwenn : Bien.\n"
    form = "Motif : je la revois.\nTraitement : je vous le laisse.\nExamen : normal.\nTraitement : aucun.\n"
    assert known_of(load("a.txt", dialogue)) == {("PERSON", "Maïwenn"), ("PERSON", "Odile")}
    assert not known_of(load("a.txt", form))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '{"p": {"nom": "Tanguy"}, "note": "\\u00e9t\\u00e9"}'),
        ("a.xml", "<a><nom>Tanguy</nom><note>été</note></a>"),
    ],
)
def test_other_json_and_xml_become_labelled_lines(name, content):
    [part] = load(name, content)
    assert (part.page_content, known_of([part])) == ("nom : Tanguy\nnote : été\n", {("PERSON", "Tanguy")})
