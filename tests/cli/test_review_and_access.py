from pathlib import Path

from langchain_core.documents import Document

from paravent import Gateway
from paravent.cause import Cause
from paravent.connectors.document import SourceDocument


def test_a_file_is_reviewed_whole_then_read_in_an_access_answer(paravent, patient):
    pages = [
        SourceDocument(
            page_content=text,
            metadata={"source": "scan.pdf", "page": page},
            needs_review=Cause("unreadable", "Poor."),
        )
        for page, text in enumerate(["Elle mange bien.", "Vue avec ange."], 1)
    ]
    with Gateway.open("data") as gateway:
        gateway.ingest([Document("Toux."), *pages], patient)
    listed = paravent("review").out
    assert "scan.pdf, page 2" in listed
    held_id = listed.split()[0]
    assert (
        f"(2 of its parts are held)\nSubject: {patient.id} Odile Vasseur"
        in paravent("review", "show", held_id).out
    )
    assert "indexed: 2" in paravent("review", "release", held_id, "--whole-file", "--hide-word", "Ange").err

    request = ["export", "--subject", patient.id, "--reason", "art. 15"]
    assert "PARAVENT_CONTROLLER" in paravent(*request, "--out", "reponse.html").err
    assert all(part in Path("reponse.html").read_text() for part in ("Elle mange bien.", "Vue avec <span"))
    assert "Vue avec ange." in paravent(*request, "--language", "en", "--show-others").out
    assert paravent(*request, "--language", "fr", "--out", "reponse.json").status == 2
