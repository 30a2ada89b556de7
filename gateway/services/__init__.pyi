# The front of the use cases: all that the command, the server and the LangChain classes may call.

from .admin.api_keys import (
    PREFIX,
    create_first_key,
    create_key,
    is_in_force,
    list_keys,
    recognise,
    revoke_key,
)
from .admin.doctor import examine
from .admin.maintenance import (
    back_up,
    latest_entries,
    receipt,
    receipts,
    reindex,
    restore,
    rotate,
    verify_audit,
    verify_receipt,
)
from .ask.ask import no_llm_notice, retrieve, system_prompt, without_llm
from .ask.conversation import IN_PROCESS, granted_reason, open_guard
from .ask.filters import equal_to
from .ask.passing_text import anonymize, embed
from .ask.ranking import Cohort, Where
from .ask.recipients import configured_recipient, model_recipient
from .ask.renumbering import as_documents
from .ask.search import Found, route, search
from .context import Context, open_context, require_whole_store
from .documents import as_whole_document, delete_documents, fetch_documents, source_documents
from .erase.erase import Plan, erase_document, erase_subject, plan_document_erasure, plan_erasure, readmit
from .erase.export import export
from .erase.retention import expire, legal_holds, place_legal_hold, release_legal_hold
from .files.cluster import backfill
from .files.copies import FileAnonymizer
from .files.ingest import ingest_files, ingest_manifest, ingest_query
from .files.result import FileResult
from .ingest.batches import Batch
from .ingest.external import pseudonymise_source
from .ingest.metadata import as_json
from .ingest.outcome import Outcome
from .ingest.pipeline import ingest_documents
from .ingest.stale import StaleParts
from .reidentify import reidentify_text
from .review import Held, HeldDocument, Review
from .risk.assess import assess, sign_off
from .risk.dossier import write_dossier
from .risk.release import export_records
from .subjects.enrolment import PinnedSubject
from .subjects.find import find_subjects

__all__ = [
    "IN_PROCESS",
    "PREFIX",
    "Batch",
    "Cohort",
    "Context",
    "FileAnonymizer",
    "FileResult",
    "Found",
    "Held",
    "HeldDocument",
    "Outcome",
    "PinnedSubject",
    "Plan",
    "Review",
    "StaleParts",
    "Where",
    "anonymize",
    "as_documents",
    "as_json",
    "as_whole_document",
    "assess",
    "back_up",
    "backfill",
    "configured_recipient",
    "create_first_key",
    "create_key",
    "delete_documents",
    "embed",
    "equal_to",
    "erase_document",
    "erase_subject",
    "examine",
    "expire",
    "export",
    "export_records",
    "fetch_documents",
    "find_subjects",
    "granted_reason",
    "ingest_documents",
    "ingest_files",
    "ingest_manifest",
    "ingest_query",
    "is_in_force",
    "latest_entries",
    "legal_holds",
    "list_keys",
    "model_recipient",
    "no_llm_notice",
    "open_context",
    "open_guard",
    "place_legal_hold",
    "plan_document_erasure",
    "plan_erasure",
    "pseudonymise_source",
    "readmit",
    "receipt",
    "receipts",
    "recognise",
    "reidentify_text",
    "reindex",
    "release_legal_hold",
    "require_whole_store",
    "restore",
    "retrieve",
    "revoke_key",
    "rotate",
    "route",
    "search",
    "sign_off",
    "source_documents",
    "system_prompt",
    "verify_audit",
    "verify_receipt",
    "without_llm",
    "write_dossier",
]
