import pickle

from paravent.cause import Note


def test_a_note_keeps_its_parts_through_attachments_and_between_workers():
    note = Note("attachment_unread", "Attachment 3 was not read. It is empty.", 3, "file_empty")
    sent = pickle.loads(pickle.dumps(note.inside("Member", 2).inside("Attachment", 1)))
    assert sent == "Attachment 1: Member 2: Attachment 3 was not read. It is empty."
    assert (sent.code, sent.value, sent.because, sent.within) == (
        "attachment_unread",
        3,
        "file_empty",
        (1, 2),
    )
