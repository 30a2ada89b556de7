from email.message import EmailMessage

import pytest

from paravent.connectors.sources.source import Source
from paravent.connectors.sources.text.mail import MailLoader
from tests.connectors.sources.files import (
    LETTER,
    hl7,
    known_of,
    load,
    mail,
    pdf,
    saved,
    text_of,
    word,
    zipped,
)


def test_a_message_declares_its_people_but_not_a_department():
    reply = (
        "Merci.\n\nLe 11 mars 2024 à 18:02, Loïc Penhoat <lp@hopital.example> a écrit :\n"
        "> Au 06 39\n> 98 12 34\n"
    )
    [part] = load("a.eml", mail(reply))
    assert "Objet : Courrier d'été\n" in part.page_content
    assert "Au 06 39\n98 12 34" in part.page_content
    assert {value for entity, value in known_of([part]) if entity == "PERSON"} == {
        "Gwenaëlle Quiniou",
        "Loïc Penhoat",
    }


def test_attachments_are_read_and_their_names_kept_nowhere():
    content = mail(
        "Ci-joint.", Penhoat_pdf=pdf(LETTER), b_docx=saved(word()), c_zip=zipped({"Penhoat.hl7": hl7()})
    )
    _, first, second, third = parts = load("a.eml", content)
    assert first.page_content == second.page_content == LETTER
    assert [subject.id for subject in third.subjects] == ["7730512648"]
    assert "Penhoat" not in str([(part.page_content, part.metadata) for part in parts])


def test_a_damaged_attachment_needs_review_and_an_unknown_one_gets_a_note():
    loader = MailLoader(Source("a.eml", mail(a_pdf=pdf(LETTER, encrypt="x"), b_dcm=b"\0\1" * 99)))
    assert loader.load()[1].needs_review.startswith("Attachment 1: The file is encrypted")
    assert loader.load()[1].needs_review.code == "file_encrypted"
    assert loader.notes[0].startswith("Attachment 2 was not read")


def test_an_html_body_and_a_forwarded_message_are_read():
    message, inner = EmailMessage(), EmailMessage()
    message["Subject"] = inner["Subject"] = "Suivi"
    inner.set_content("Déjà vue.", charset="iso-8859-15")
    message.set_content("Ouvrez la version HTML.")
    message.add_alternative("<p>Tout va <b>bien</b>.</p>", subtype="html")
    message.add_attachment(inner)
    assert (
        text_of("a.eml", message.as_bytes())
        == "Objet : Suivi\n\nTout va bien.\n\nObjet : Suivi\n\nDéjà vue.\n"
    )


def test_each_message_of_a_mailbox_is_a_row():
    opening = b"From a@hopital.example Tue Mar 12 09:30:00 2024\n"
    parts = load("a.mbox", opening + mail("Premier.") + b"\n" + opening + mail("Second."))
    assert [(part.metadata["row"], part.page_content.split()[-1]) for part in parts] == [
        (1, "Premier."),
        (2, "Second."),
    ]


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (b"Subject: a\nContent-Type: application/pkcs7-mime\n\nAAAA", "encrypted"),
        (mail(a_txt=b"Toux.")[:-60], "truncated"),
        (b"Subject: a\nContent-Type: text/plain; charset=inconnu\n\nToux.", "damaged"),
    ],
    ids=range(3),
)
def test_a_message_that_cannot_be_read_does_not_stop_its_mailbox(message, cause):
    opening = b"\nFrom a@hopital.example Tue Mar 12 09:30:00 2024\n"
    first, gap, last = load("a.mbox", opening.join([b"", mail("Premier."), message, mail("Dernier.")]))
    assert (first.needs_review, last.needs_review, last.metadata["row"]) == (None, None, 3)
    assert gap.needs_review.startswith("Message 2: ")
    assert cause in gap.needs_review


def test_an_invitation_keeps_its_body():
    message = EmailMessage()
    message["Subject"] = "RCP"
    message.set_content("Discussion de la biopsie.")
    message.add_alternative("BEGIN:VCALENDAR\nEND:VCALENDAR\n", subtype="calendar")
    assert "Discussion de la biopsie." in text_of("a.eml", message.as_bytes())
