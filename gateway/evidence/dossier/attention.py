"""Lists the points that a reader of the dossier must not miss, each drawn from a figure."""

from collections.abc import Iterator
from typing import Any


def attention_points(dossier: dict[str, Any]) -> Iterator[str]:
    measured, tests, controls = dossier["reference"], dossier["risks"]["tests"], dossier["controls"]
    declared, assessments = dossier["organisation"], dossier["assessments"]
    processors = declared["processors"] or []
    gated = [each for each in dossier["recipients"] if each["perimeter"] == "outside"]
    purposes = [each["sign_off"] and each["sign_off"]["purpose"] for each in gated]
    vectors = dossier["risks"]["vectors"]
    stored = [forms["stored"] for forms in vectors["attacks"].values()]
    recognised = vectors["attacks"]["passage"]["pseudonymised"]
    direct = measured and measured["recall"]["direct"]
    points = {
        "broken_log": not controls["audit_log"]["intact"],
        "overridden": any(each["overridden"] for each in assessments),
        "standing_failure": any(each["stands"] for each in assessments),
        "unquoted": any(
            each["assessment"] and each["assessment"]["tests"]["linkage"].get("unquoted_columns")
            for each in gated
        ),
        "blank_purpose": not declared["processing"]["purposes"] and not (purposes and all(purposes)),
        "blank_means": not all(declared["means"][each["name"]] for each in gated),
        "residues": tests["residues"]["verdict"] == "fail",
        "vectors": any(each and each["above_chance"] for each in stored),
        "direct_kept": {"kind": "direct", "action": "keep"} in dossier["context"]["entities"].values(),
        "empty": not dossier["risks"]["subjects"],
        "isolation": tests["isolation"]["verdict"] == "fail",
        "gaps": tests["gaps"]["verdict"] == "fail",
        "table_unique": any(each["all_columns"]["k"] < each["target_k"] for each in dossier["tables"]),
        "inference": tests["inference"]["verdict"] == "fail",
        "known_passage": recognised and recognised["low"] > vectors["chance"],
        "not_measured": not measured,
        "missed_direct": direct and direct["count"] < direct["total"],
        "kept_uncounted": measured and measured["kept_and_uncounted"],
        "not_own_reference": measured and measured["origin"] == "shipped",
        "stale_measurement": measured and not (measured["same_method"] and measured["same_policy"]),
        "stale_documents": dossier["traces"]["documents"]["by_other_method"],
        "held": controls["held"],
        "gate_closed": any(each["obstacles"] for each in gated),
        "transfer": any(
            each["transfer"]["zone"] == "third_country" for each in (*processors, *declared["partners"])
        ),
        "contract": any(False in each["contract"].values() for each in processors),
        "backups": dossier["traces"]["receipts"]["awaiting_rotation"],
        "no_retention": dossier["context"]["retention"]["records_days"] is None,
        "to_fill": dossier["organisation"]["to_fill"],
    }
    return (name for name, applies in points.items() if applies)
