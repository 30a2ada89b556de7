"""paravent table"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from paravent.cli.common import Data, Json, PolicyName, open_context, print_json, printable, say
from paravent.errors import ConfigurationError

if TYPE_CHECKING:
    from paravent.services import Context

app = typer.Typer(
    help="Measure the re-identification risk of a CSV or XLSX table, or generalise it.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

File = Annotated[Path, typer.Argument(metavar="FILE", help="A CSV or XLSX table with a header row.")]
Person = Annotated[
    str | None,
    typer.Option(metavar="COLUMN", help="Says whose each row is, or 'none'.  [default: found by its title]"),
]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="A workbook's sheet.  [default: the first]")]
Quasi = Annotated[list[str] | None, typer.Option(metavar="A,B,C", help="The quasi-identifier columns.")]


@app.command()
def assess(
    file: File,
    quasi: Quasi = None,
    sensitive: Annotated[
        list[str] | None, typer.Option(metavar="D,E", help="Columns to measure l and t on.")
    ] = None,
    person: Person = None,
    sheet: Sheet = None,
    as_json: Json = False,
) -> None:
    """Measure k-anonymity, l-diversity and t-closeness. Without --quasi, it suggests columns."""
    from paravent.evidence.tables.assess import assess_table

    result = assess_table(
        file, _names(quasi), _names(sensitive), person=person, sheet=sheet, every_column=True
    )
    if as_json:
        print_json(result)
    else:
        typer.echo(printable("\n".join([*_class_lines(result), *_assessment_lines(result)])))


@app.command()
def anonymize(
    file: File,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The CSV or XLSX file to write.")],
    quasi: Quasi = None,
    k: Annotated[int, typer.Option("--k", "-k", min=2, help="The fewest people in a class.")] = 5,
    max_suppressed: Annotated[float, typer.Option(metavar="PERCENT", help="The most rows to leave out.")] = 5,
    hierarchy: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN=FILE", help="A table of values and their coarser labels."),
    ] = None,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Copy these columns unchecked.")
    ] = None,
    drop: Annotated[list[str] | None, typer.Option(metavar="A,B", help="Leave these columns out.")] = None,
    person: Person = None,
    sheet: Sheet = None,
    data: Data = None,
    policy: PolicyName = None,
    as_json: Json = False,
) -> None:
    """Generalise and suppress until every class holds k people. The result is still personal data.

    If there is a store, the figures are recorded in it, for the dossier.
    """
    from paravent import services
    from paravent.evidence.tables.generalise import GeneralisationPlan, generalise_table
    from paravent.policies.schema import Policy
    from paravent.settings import Settings

    pairs = [pair.partition("=") for pair in hierarchy or ()]
    if not all(name and path for name, _, path in pairs):
        raise typer.BadParameter("write a hierarchy as COLUMN=FILE.")
    files = {name: Path(path) for name, _, path in pairs}
    plan = GeneralisationPlan(
        _names(quasi), k, max_suppressed, files, _names(keep), _names(drop), person, sheet
    )
    with _store_if_any(data, policy) as context:
        result = generalise_table(file, out, plan, Policy.load(policy or Settings.load().policy))
        if context:
            services.record_table(context, result)
    if as_json:
        print_json(result)
    else:
        typer.echo(printable("\n".join([*_class_lines(result), *_generalisation_lines(result)])))
    for warning in _warnings(result):
        say(printable(warning))
    say("The generalised table is written, and its k was counted from the file. It is still personal data.")
    say(
        "Its figures will be in the dossier."
        if context
        else "No store here: give --data to put it in a dossier."
    )


@contextmanager
def _store_if_any(data: Path | None, policy: str | None) -> Iterator["Context | None"]:
    with ExitStack() as stack:
        try:
            context = stack.enter_context(open_context(data, policy))
        except ConfigurationError as error:
            if data or error.code != "no_store":
                raise
            context = None
        yield context


def _names(lists: list[str] | None) -> list[str]:
    return [name.strip() for listed in lists or () for name in listed.split(",") if name.strip()]


def _class_lines(result: dict[str, Any]) -> Iterator[str]:
    from paravent.evidence.evaluation_rates import written

    sizes = list(result["class_sizes"].items())
    listed = ", ".join(f"{count} of {size}" for size, count in sizes[:8]) + (", ..." if sizes[8:] else "")
    every = result["all_columns"]
    yield f"k = {result['k']}"
    yield (
        f"That is over the quasi-identifiers alone. Over all {every['columns']} columns, direct identifiers "
        f"apart, k is {every['k']} and unique rows are {written(every['unique_rows'])}"
    )
    yield f"Rows: {result['rows']}, of {result['people']} people, in {result['classes']} classes"
    yield f"Classes by size: {listed}"
    yield f"Unique rows, by the quasi-identifiers: {result['unique_rows']}"
    yield f"People alone in a class: {written(result['unique_people'])}"
    yield f"Risk: highest {result['highest_risk']:.1%}, mean {result['mean_risk']:.1%}"


def _assessment_lines(result: dict[str, Any]) -> Iterator[str]:
    from paravent.evidence.evaluation_rates import written

    if result["unique_histories"]:
        yield (
            f'People whose rows under one "{result["person_column"]}" are unique taken together: '
            + written(result["unique_histories"])
        )
    for title, each in result["sensitive"].items():
        yield (
            f"{title}: l = {each['l']}, t = {each['t']:.3f} ({each['distance']} distance); "
            f"{each['uniform_classes']} uniform classes disclose it for {each['people_exposed']} people"
        )
    yield "What drives the risk:"
    for each in result["drivers"]:
        yield f"  without {each['column']}: k = {each['k_without']}, {each['unique_rows_without']} unique"
    if result["suggested_quasi"]:
        yield f"Likely quasi-identifiers that were not counted: {', '.join(result['suggested_quasi'])}"
    if result["likely_direct"]:
        yield f"Likely direct identifiers, which defeat any k: {', '.join(result['likely_direct'])}"
    yield from (result["empty_cells"], *result["notes"])


def _generalisation_lines(result: dict[str, Any]) -> Iterator[str]:
    from paravent.evidence.evaluation_rates import written

    yield f"Rows suppressed: {written(result['suppressed_rows'])}"
    yield f"Information lost: {result['information_loss']:.1%}"
    for title, each in result["levels"].items():
        yield f"  {title}: {each['level']} ({each['loss']:.1%})"
    yield from result["notes"]


def _warnings(result: dict[str, Any]) -> Iterator[str]:
    if result["columns_left_out"]:
        yield f"Left out (--keep copies a likely identifier): {', '.join(result['columns_left_out'])}"
    for title, counts in result["cells_masked"].items():
        yield f"Masked in {title}: " + ", ".join(
            f"{entity} in {count} cells" for entity, count in counts.items()
        )
    if result["columns_unchecked"]:
        yield f"Copied unchecked: {', '.join(result['columns_unchecked'])}"
    if (every := result["all_columns"])["k"] < result["target_k"]:
        yield (
            f"k does not hold over the copied columns, which leave {every['unique_rows']['count']} of "
            f"{result['rows']} rows unique. Add to --quasi those that a recipient could know, or --drop them."
        )
    if result["suggested_quasi"]:
        yield f"Likely quasi-identifiers that k does not cover: {', '.join(result['suggested_quasi'])}"
