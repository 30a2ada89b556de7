"""Finding receipts again.

No salt is ever stored. Beside its receipt, a salt would let any reader of the list try every patient number
and learn who was erased. Whoever already knows the id gets the receipt signed afresh, with a new one.
"""

from paravent.audit.receipt import Receipt
from paravent.errors import UnknownSubjectError
from paravent.services.context import Context, require_whole_store
from paravent.subject import Subject, as_subject


def receipt_page(context: Context, skip: int, limit: int, *, newest_first: bool = False) -> list[Receipt]:
    require_whole_store(context.caller, "audit")
    return context.store.receipts.page(skip, limit, newest_first=newest_first)


def receipts_about(context: Context, subject: Subject | str) -> list[Receipt]:
    """Issues a subject's receipts, newest first. An erased one is found while their id is refused."""
    store, subject_id, record = context.store, as_subject(subject).id, None
    try:
        record = context.record(subject, "erase")
        tags = [each.tag for each in (record, *record.merged())]
    except UnknownSubjectError:
        if (receipt_id := store.erasures.receipt_of(subject_id)) is None:
            raise
        store.receipts.complete()
        tags = [store.receipts.issue(receipt_id).tag or ""]
    found = store.receipts.about(tags, subject_id)
    context.log("receipt.issue", record, receipts=len(found))
    return found
