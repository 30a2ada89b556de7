"""The front door. Each method is one use case of `services`."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any, Self

from langchain_core.documents import Document

from paravent.audit.receipt import Receipt
from paravent.caller import Caller
from paravent.errors import InputError
from paravent.policies.schema import Policy
from paravent.services.admin.refresh import Refresh, refresh
from paravent.services.ask.ask import Answer, ask
from paravent.services.ask.filters import Filter
from paravent.services.ask.history import History
from paravent.services.ask.passing_text import check
from paravent.services.ask.ranking import Cohort
from paravent.services.ask.renumbering import as_documents
from paravent.services.ask.search import search
from paravent.services.context import Context, open_context
from paravent.services.erase.access import export_html
from paravent.services.erase.erase import (
    erase_document,
    erase_subject,
    plan_document_erasure,
    plan_erasure,
    readmit,
)
from paravent.services.erase.export import export
from paravent.services.erase.plan import Plan
from paravent.services.files.sync import SyncReport, sync_folder
from paravent.services.ingest.from_qdrant import ImportReport, PayloadFields, import_qdrant
from paravent.services.ingest.outcome import IngestReport
from paravent.services.ingest.pipeline import ingest_documents
from paravent.services.ingest.stale import StaleParts
from paravent.services.reidentify import reidentify_document, reidentify_text
from paravent.services.review import Review
from paravent.services.subjects.merge import merge_subjects
from paravent.services.subjects.records import Subjects
from paravent.settings import Settings
from paravent.subject import Subject, as_subject

SubjectOrId = Subject | str


class Gateway:
    """Opens a store for every use case. It is thread-safe, and several processes may open the same store."""

    def __init__(self, context: Context) -> None:
        self._context = context

    @classmethod
    def open(
        cls,
        data: str | PathLike[str] | None = None,
        policy: Policy | str | PathLike[str] | None = None,
        *,
        embedder: str | PathLike[str] | None = None,
        llm: Any = None,
        caller: Caller | None = None,
        create: bool = True,
    ) -> Self:
        """Opens a store. Whatever is left out comes from the PARAVENT_* variables or paravent.toml.

        `llm` is the address of an OpenAI-compatible endpoint, or a LangChain chat model.
        """
        is_address = isinstance(llm, str)
        settings = Settings.load(
            data=data, embedder=embedder and str(embedder), llm_url=llm if is_address else None
        )
        return cls(open_context(settings, policy, caller, None if is_address else llm, create=create))

    def close(self) -> None:
        self._context.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def as_caller(self, caller: Caller) -> Self:
        """Returns the same store, with another caller's permissions and name."""
        return type(self)(replace(self._context, caller=caller))

    def ingest(
        self,
        documents: Iterable[Document],
        subject: SubjectOrId | Sequence[SubjectOrId] | None = None,
        *,
        reference: bool = False,
    ) -> IngestReport:
        """Pseudonymises, verifies and indexes documents, or holds them for review.

        A document replaces the one with the same id or, failing an id, the same "source" metadata.
        With several subjects it is stored once for each. `reference` is for documents about nobody.
        """
        if isinstance(documents, Document | str):
            raise InputError("ingest takes a list of LangChain Documents.")
        given = [subject] if isinstance(subject, SubjectOrId) else subject or []
        subjects = [as_subject(each) for each in given]
        stale = StaleParts()
        outcomes = list(
            ingest_documents(self._context, documents, subjects, reference=reference, stale=stale)
        )
        return IngestReport(outcomes, stale.removed, stale.under_legal_hold)

    def sync(
        self,
        folder: str | PathLike[str],
        subject: SubjectOrId | None = None,
        *,
        reference: bool = False,
        by_folder: bool = False,
        dry_run: bool = False,
        allow_deletions: int = 0,
    ) -> SyncReport:
        """Ingests a folder, and follows its deleted, renamed and moved files. It needs "erase" too."""
        return sync_folder(
            self._context,
            Path(folder),
            () if subject is None else (as_subject(subject),),
            reference=reference,
            by_folder=by_folder,
            dry_run=dry_run,
            allow_deletions=allow_deletions,
        )

    def import_qdrant(
        self,
        location: str | PathLike[str],
        collection: str,
        *,
        subject_field: str,
        source_field: str = "source",
        text_field: str = "page_content",
        api_key: str | None = None,
        delete: bool = False,
    ) -> ImportReport:
        """Ingests a clear langchain-qdrant collection, from a server or a local-mode folder. It resumes.

        `delete` removes the clear points that are indexed. It needs the "erase" permission.
        """
        fields = PayloadFields(subject_field, source_field, text_field)
        return import_qdrant(self._context, location, collection, fields, api_key=api_key, delete=delete)

    def search(
        self,
        question: str,
        subject: SubjectOrId | None = None,
        k: int = 4,
        *,
        reference: bool = False,
        cohort: Cohort = None,
        history: History = None,
        filter: Filter = None,
    ) -> list[Document]:
        """Finds pseudonymised passages, best first. Without `subject`, the question must name one."""
        found = search(
            self._context,
            question,
            subject,
            k=k,
            reference=reference,
            cohort=cohort,
            history=history,
            filter=filter,
        )
        return as_documents(self._context, found)

    def ask(
        self,
        question: str,
        subject: SubjectOrId | None = None,
        k: int | None = None,
        *,
        reference: bool = False,
        cohort: Cohort = None,
        history: History = None,
        budget: int | None = None,
        filter: Filter = None,
        reidentify: bool = False,
        reason: str | None = None,
    ) -> Answer:
        """Answers from the record; with no LLM, by its best passages. `reidentify` needs a reason.

        The model reads what fits in `budget` characters or, given `k`, that many passages.
        """
        return ask(
            self._context,
            question,
            subject,
            k=k,
            reference=reference,
            cohort=cohort,
            history=history,
            budget=budget,
            filter=filter,
            reidentify=reidentify,
            reason=reason,
        )

    def check(self, text: str, subject: SubjectOrId | None = None) -> None:
        """Raises BlockedError if an identifier is left in the text."""
        check(self._context, text, subject)

    def reidentify(self, text: str, subject: SubjectOrId, reason: str) -> str:
        """Restores the subject's aliases in a text. It needs the "reidentify" permission."""
        return reidentify_text(self._context, text, subject, reason)

    def read_document(self, document_id: str, subject: SubjectOrId, reason: str) -> Document:
        """Returns one document as it was written. It needs the "reidentify" permission."""
        return reidentify_document(self._context, document_id, subject, reason)

    def refresh(self) -> Refresh:
        """Applies today's policy and detectors to all stored text, without the sources. It resumes."""
        return refresh(self._context)

    def export(self, subject: SubjectOrId, reason: str) -> dict[str, Any]:
        """Returns all that is held on the subject (art. 15), in clear. It needs "reidentify"."""
        return export(self._context, subject, reason)

    def export_html(
        self,
        subject: SubjectOrId,
        reason: str,
        *,
        language: str = "fr",
        show_others: bool = False,
        own: Sequence[str] = (),
    ) -> str:
        """Answers an access request with a page in "fr" or "en", without other people's identifiers.

        `own` has addresses and numbers that are the subject's, where the documents do not make it plain."""
        return export_html(
            self._context, subject, reason, language=language, show_others=show_others, own=own
        )

    def plan_erasure(
        self, subject: SubjectOrId, *, document: str | None = None, mentions: bool = False
    ) -> Plan:
        """Lists what `erase` would destroy, and writes a notice for each recipient while that can be done."""
        _require_one_target(document, mentions)
        if document is not None:
            return plan_document_erasure(self._context, subject, document)
        return plan_erasure(self._context, subject, mentions=mentions)

    def erase(
        self,
        subject: SubjectOrId,
        reason: str,
        *,
        document: str | None = None,
        mentions: bool = False,
        preview: str | None = None,
        received_on: date | None = None,
    ) -> Receipt:
        """Erases the subject, or one `document` of theirs by id or source.

        `mentions` also removes the mapping to this person from other subjects' records. With a plan's token
        as `preview`, it erases what the plan listed, or nothing. `received_on` is the day of the request.
        """
        _require_one_target(document, mentions)
        context = self._context
        if document is not None:
            receipt = erase_document(
                context, subject, document, reason, preview=preview, received_on=received_on
            )
        else:
            receipt = erase_subject(
                context, subject, reason, mentions=mentions, preview=preview, received_on=received_on
            )
        if receipt.notices and preview is None:
            # A log, since a warning made an error would lose the receipt and the notices with it.
            logging.getLogger("paravent").warning(
                "The erased data had recipients, who must be told (art. 19). Save receipt.notices now: "
                "they cannot be made again."
            )
        return receipt

    def readmit(self, subject: SubjectOrId, reason: str) -> None:
        """Lets an erased subject be ingested again. Nothing that was erased comes back."""
        readmit(self._context, subject, reason)

    def merge(self, duplicate: SubjectOrId, *, into: SubjectOrId, reason: str) -> None:
        """Makes one record of two, for good. The duplicate's id still finds and erases it."""
        merge_subjects(self._context, duplicate, into=into, reason=reason)

    @property
    def subjects(self) -> Subjects:
        return Subjects(self._context)

    @property
    def public_key(self) -> str:
        """Gives the key, in PEM, that verifies this store's receipts."""
        return self._context.public_key

    @property
    def review(self) -> Review:
        return Review(self._context)


def _require_one_target(document: str | None, mentions: bool) -> None:
    if document is not None and mentions:
        raise InputError(
            "Mentions are erased with a whole subject, not with one document. Give one of the two."
        )


def context_of(gateway: Gateway) -> Context:
    """Gives Paravent's other doors what the use cases take. It is not part of the public interface."""
    return gateway._context
