"""Gathering the six parts of the audit file: counts, hashes and settings, and nothing about a subject."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from paravent.connectors.sources.source import Source
from paravent.errors import InputError, IntegrityError
from paravent.evidence.dossier.attention import attention_points
from paravent.evidence.dossier.measurement import read_measurement
from paravent.evidence.dossier.organisation import Organisation, declared, read_organisation
from paravent.evidence.dossier.page import LANGUAGES, render
from paravent.evidence.dossier.signed import sign, write_files
from paravent.services.ask.recipients import configured_recipient
from paravent.services.context import Context, require_whole_store
from paravent.services.risk.history import AssessmentLog, shown, shown_sign_off
from paravent.services.risk.measure import filled_records, measure, record_reader
from paravent.services.risk.release import standing
from paravent.services.risk.tables import recorded_tables
from paravent.store import verify_audit

_K = 5
_REVIEW_AFTER = timedelta(days=365)
_LISTED_RECEIPTS = 12
_UNLISTED_LLM = "llm"


def write_dossier(
    context: Context,
    out: Path,
    language: str = "fr",
    organisation: Path | None = None,
    evaluation: Path | None = None,
) -> dict[str, Any]:
    signed, files = make_dossier(context, language, organisation, evaluation)
    write_files(out, files)
    return signed


def make_dossier(
    context: Context,
    language: str = "fr",
    organisation: Path | Source | None = None,
    evaluation: Path | Source | None = None,
) -> tuple[dict[str, Any], dict[str, bytes]]:
    """Returns the signed facts, and the dossier's two files by name."""
    require_whole_store(context.caller, "audit", "cohort")
    if language not in LANGUAGES:
        raise InputError(f"A dossier is written in {' or '.join(LANGUAGES)}.")
    setting = _setting(context)
    assessments = AssessmentLog(context)
    facts = declared(
        _completed(context, read_organisation(organisation), assessments), _recipients_in_use(context)
    )
    reference = read_measurement(evaluation, context.policy, setting["method"])
    measured = measure(context, _K, record_reader(context))
    log = _audit_log(context)
    recipients = [
        _recipient(context, name, measured.index, log["intact"]) for name in context.policy.recipients
    ]
    signer, today = context.store.signer, datetime.now(UTC).replace(microsecond=0)
    expiries = [each["assessment"]["expires"] for each in recipients if each["assessment"]]
    dossier = {
        "format": 1,
        "language": language,
        "date": today.isoformat(),
        "store": context.store.id,
        "signing_key": signer.public.id,
        "context": setting,
        "reference": reference,
        "risks": measured.figures,
        "controls": {
            "audit_log": log,
            "held": sum(len(record.held()) for record in context.store.records_holding()),
        },
        "recipients": recipients,
        "assessments": assessments.listed(),
        "tables": recorded_tables(context),
        "traces": {
            "documents": _documents(context, setting["method"]),
            "actions": dict(sorted(context.store.audit.counts().items())),
            "receipts": _receipts(context),
            "re_evaluation": max(min([(today + _REVIEW_AFTER).isoformat(), *expiries]), today.isoformat()),
        },
        "organisation": facts,
    }
    dossier["attention"] = list(attention_points(dossier))
    signed, files = sign(dossier, render(dossier), signer)
    context.log("dossier", page=signed["page_sha256"])
    return signed, files


def _completed(context: Context, organisation: Organisation, assessments: AssessmentLog) -> Organisation:
    """Fills what the file leaves out from the settings, and from each recipient's last sign-off."""
    given, settings, means = organisation.controller, context.settings, dict(organisation.means)
    known = {
        "name": given.name or settings.controller or None,
        "dpo": given.dpo or settings.dpo_contact or None,
    }
    for name in context.policy.recipients:
        sign_off = (last := assessments.last(name)) and assessments.sign_off(last)
        means[name] = means.get(name) or (sign_off or {}).get("means")
    return organisation.model_copy(update={"controller": given.model_copy(update=known), "means": means})


def _setting(context: Context) -> dict[str, Any]:
    """Describes the set-up. The policy's own words and patterns are only counted: they are often names."""
    policy, settings = context.policy, context.settings
    has_llm = context.llm is not None or settings.llm_url
    return {
        "paravent": version("paravent"),
        "policy": {"name": policy.name, "hash": policy.hash, "reversible": policy.reversible},
        "entities": {
            name: {"kind": rule.kind, "action": rule.action} for name, rule in policy.entities.items()
        },
        "keeps_gaps": policy.entities["DATE"].action in ("alias", "shift", "keep"),
        "site_rules": len(policy.patterns) + sum(map(len, policy.hide_words.values())),
        "guard": {"output": policy.guard.output, "quasi": policy.guard.quasi},
        "retention": policy.retention.model_dump(),
        "method": context.models.pseudonymiser.detector.method,
        "embedder": Path(settings.embedder).name,
        "master_key": "vault" if settings.vault_url else "file",
        "key_store": "server" if settings.database_url else "local",
        "index": "server" if settings.qdrant_url else "local",
        "llm": _llm(context) if has_llm else None,
    }


def _llm(context: Context) -> dict[str, Any]:
    recipient = configured_recipient(context)
    return {
        "host": urlsplit(context.settings.llm_url or "").hostname,
        "model": context.settings.llm_model,
        "perimeter": recipient.perimeter,
        "may_receive": recipient.may_receive,
    }


def _recipients_in_use(context: Context) -> dict[str, bool]:
    in_use = {name: each.perimeter == "outside" for name, each in context.policy.recipients.items()}
    llm = configured_recipient(context)
    if llm.perimeter == "outside" and not llm.url:
        in_use.setdefault(_UNLISTED_LLM, True)
    return in_use


def _recipient(context: Context, name: str, index: str, log_is_intact: bool) -> dict[str, Any]:
    rule, found = context.policy.recipients[name], standing(context, name, index)
    return {
        "name": name,
        "host": urlsplit(rule.url or "").hostname,
        "perimeter": rule.perimeter,
        "may_receive": rule.may_receive,
        "assessment": found.assessment and shown(found.assessment),
        "sign_off": shown_sign_off(found.sign_off),
        "overridden": found.overridden,
        "obstacles": found.obstacles if log_is_intact else ["broken_log", *found.obstacles],
    }


def _audit_log(context: Context) -> dict[str, Any]:
    """Verifies the log. A broken one is a finding of the dossier, not a reason to have none."""
    try:
        head, fault = verify_audit(context.store), None
    except IntegrityError as error:
        head, fault = context.store.audit.head(), str(error)
    return {"intact": fault is None, "fault": fault, "entries": head.sequence, "head": head.hash}


def _documents(context: Context, method: str) -> dict[str, Any]:
    counts: dict[str, Counter[str]] = {kind: Counter() for kind in ("direct", "quasi", "kept")}
    days, stale = set(), 0
    for _, documents in filled_records(context):
        for report in (document.content["report"] for document in documents):
            for kind, counter in counts.items():
                counter.update(report["counts"][kind])
            days.add(report["date"][:10])
            stale += (report["method"], report["hashes"]["policy"]) != (method, context.policy.hash)
    return {
        "found": {kind: dict(counter.most_common()) for kind, counter in counts.items()},
        "first": min(days, default=None),
        "last": max(days, default=None),
        "by_other_method": stale,
        "about_nobody": len(context.store.reference().documents()),
    }


def _receipts(context: Context) -> dict[str, Any]:
    """Lists the receipts without their reasons, which are free text."""
    receipts = [receipt for receipt in context.store.receipts if not receipt.void]
    listed = ("id", "scope", "erased_at", "backups_unreadable_at")
    return {
        "count": len(receipts),
        "awaiting_rotation": sum(not one.backups_unreadable_at for one in receipts),
        "latest": [{name: getattr(one, name) for name in listed} for one in receipts[-_LISTED_RECEIPTS:]],
    }
