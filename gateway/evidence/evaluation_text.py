"""Lays a measurement out for a terminal."""

from typing import Any

from paravent.evidence.evaluation_rates import written

_LEGEND = "Each rate is followed by its counts and its 95 % interval."


def evaluation_text(result: dict[str, Any]) -> str:
    reference = result["reference"]
    heading = (
        f"{reference['name']}: {reference['documents']} "
        f"documents, policy {result['policy']}, {result['method']}"
    )
    entities = [
        (name, written(row["recall"]), written(row["precision"])) for name, row in result["by_entity"].items()
    ]
    parts = [
        f"{heading}\n{_LEGEND}",
        _what_is_left(result),
        _summary(result),
        _table([("Entity", "Recall", "Precision"), *entities]),
    ]
    if len(types := result["by_document_type"]) > 1:
        parts += (f"Documents of type {name!r}\n{_summary(figures)}" for name, figures in types.items())
    return "\n\n".join(parts)


def agreement_text(result: dict[str, Any]) -> str:
    names = " and ".join(reference["name"] for reference in result["references"])
    rows = [
        ("Spans that both give", written(result["spans"])),
        *((f"  {entity}", written(figures)) for entity, figures in result["by_entity"].items()),
        ("Words of the same type", written(result["words"])),
        ("Cohen's kappa, by word", "undefined" if result["kappa"] is None else f"{result['kappa']:.3f}"),
    ]
    return f"{names}: {result['documents']} documents\n{_LEGEND}\n\n{_table(rows)}"


def _what_is_left(result: dict[str, Any]) -> str:
    rows = [
        (f"{name} left in the text", written(result["left"][kind]), f"{kept} of them kept by the policy")
        for kind, name in (("direct", "Direct identifiers"), ("quasi", "Quasi-identifiers"))
        for kept in [result["left_on_purpose"][kind]["count"]]
    ]
    unseen = ", ".join(result["kept_and_unlabelled"])
    return _table(rows) + (
        f"\nAlso kept by the policy, and not labelled in this set: {unseen}" if unseen else ""
    )


def _summary(figures: dict[str, Any]) -> str:
    kinds = [
        (kind.capitalize(), written(recall), written(figures["precision"][kind]))
        for kind, recall in figures["recall"].items()
    ]
    return _table(
        [
            ("", "Recall", "Precision"),
            *kinds,
            ("Documents with no labelled span left", written(figures["documents_clean"]), ""),
            ("  with no direct identifier left", written(figures["documents_without_direct"]), ""),
            ("Other words masked", written(figures["over_masking"]), ""),
        ]
    )


def _table(rows: list[Any]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
