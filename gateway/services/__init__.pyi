# The front of the use cases: all that the command, the server and the LangChain classes may call.

from .admin.api_keys import (
    PREFIX as PREFIX,
    create_first_key as create_first_key,
    create_key as create_key,
    is_in_force as is_in_force,
    list_keys as list_keys,
    recognise as recognise,
    revoke_key as revoke_key,
)
from .admin.doctor import examine as examine
from .admin.maintenance import (
    back_up as back_up,
    drop_damaged as drop_damaged,
    open_for_reading as open_for_reading,
    receipt as receipt,
    receipts as receipts,
    reindex as reindex,
    restore as restore,
    rotate as rotate,
    verify_audit as verify_audit,
    verify_receipt as verify_receipt,
)
from .admin.refresh import Refresh as Refresh, refresh as refresh, refresh_step as refresh_step
from .ask.ask import (
    Briefing as Briefing,
    brief as brief,
    no_llm_notice as no_llm_notice,
)
from .ask.citations import Citation as Citation
from .ask.conversation import (
    IN_PROCESS as IN_PROCESS,
    granted_reason as granted_reason,
    open_guard as open_guard,
)
from .ask.filters import Filter as Filter
from .ask.history import History as History
from .ask.passing_text import anonymize as anonymize, embed as embed
from .ask.ranking import Cohort as Cohort
from .ask.recipients import configured_recipient as configured_recipient, model_recipient as model_recipient
from .ask.renumbering import as_documents as as_documents
from .ask.routing import as_identity as as_identity, follow as follow
from .ask.search import Found as Found, search as search
from .audit import (
    AuditPage as AuditPage,
    AuditQuery as AuditQuery,
    audit_actions as audit_actions,
    export_audit as export_audit,
    search_audit as search_audit,
)
from .context import (
    Context as Context,
    open_context as open_context,
    require_whole_store as require_whole_store,
)
from .documents import (
    as_whole_document as as_whole_document,
    delete_documents as delete_documents,
    fetch_documents as fetch_documents,
    source_documents as source_documents,
)
from .erase.access import export_html as export_html
from .erase.erase import (
    erase_document as erase_document,
    erase_subject as erase_subject,
    erasure_notices as erasure_notices,
    plan_document_erasure as plan_document_erasure,
    plan_erasure as plan_erasure,
    readmit as readmit,
)
from .erase.export import export as export
from .erase.plan import Plan as Plan
from .erase.receipts import receipt_page as receipt_page, receipts_about as receipts_about
from .erase.retention import (
    expire as expire,
    legal_holds as legal_holds,
    place_legal_hold as place_legal_hold,
    release_legal_hold as release_legal_hold,
)
from .files.cluster import backfill as backfill
from .files.copies import FileAnonymizer as FileAnonymizer, FileCopy as FileCopy
from .files.ingest import (
    Batch as Batch,
    ingest_files as ingest_files,
    ingest_manifest as ingest_manifest,
    ingest_query as ingest_query,
)
from .files.sending import Copy as Copy, Sender as Sender, copy_upload as copy_upload
from .files.sync import FolderSync as FolderSync, SyncReport as SyncReport
from .ingest.external import pseudonymise_source as pseudonymise_source
from .ingest.from_qdrant import PayloadFields as PayloadFields, import_qdrant as import_qdrant
from .ingest.metadata import as_json as as_json
from .ingest.outcome import FileResult as FileResult, Outcome as Outcome
from .ingest.pipeline import ingest_documents as ingest_documents
from .ingest.stale import StaleParts as StaleParts
from .reidentify import reidentify_document as reidentify_document, reidentify_text as reidentify_text
from .review import (
    FileRelease as FileRelease,
    Held as Held,
    HeldDocument as HeldDocument,
    ReleasePreview as ReleasePreview,
    Review as Review,
)
from .risk.assess import (
    SignOff as SignOff,
    assess as assess,
    list_assessments as list_assessments,
    sign_off as sign_off,
)
from .risk.dossier import make_dossier as make_dossier, write_dossier as write_dossier
from .risk.release import export_records as export_records
from .risk.tables import record_table as record_table
from .subjects.care_teams import (
    EmergencyAccess as EmergencyAccess,
    change_units as change_units,
    open_emergency as open_emergency,
)
from .subjects.correct import correct_subject as correct_subject
from .subjects.enrolment import PinnedSubject as PinnedSubject
from .subjects.find import SubjectPage as SubjectPage, find_subjects as find_subjects
from .subjects.merge import merge_subjects as merge_subjects
from .subjects.move import move_document as move_document
from .subjects.restrict import restrict_subject as restrict_subject
from .subjects.show import (
    OpenDocument as OpenDocument,
    SubjectFile as SubjectFile,
    open_document as open_document,
    show_subject as show_subject,
)
