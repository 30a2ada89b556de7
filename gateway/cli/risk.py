"""paravent risk"""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from paravent.cli.common import BLOCKED, Data, Json, PolicyName, open_context, print_json, printable, say

app = typer.Typer(
    help="Assess the risk left in the index, sign it off, and export through the release gate.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

RecipientName = Annotated[
    str, typer.Option("--recipient", metavar="NAME", help="One of the policy's recipients.")
]

_LISTED = 20
_DOUBTS = {
    "empty_index": "no subject has an indexed document",
    "no_trait": "no trait other than sex could be read in any record",
    "no_tagger": "the policy runs no tagger, so professions and descriptions go unseen",
    "no_outside_table": "give --outside, a table that the recipient could hold",
    "no_common_fact": "the outside table and the records have no fact but sex in common",
    "few_in_table": "the outside table could hold under half of the subjects: give one that has them",
}
_TRY_GENERALISING = (
    "To coarsen an export until it passes, add --generalise, with --recipient and the same table."
)
_NO_LEVEL = "No level of generalising passes without leaving over a quarter out. Gather more subjects."
_STANDS = "Assess with the same table, or sign off with --override."
_BLANKS = {
    "purpose": "no purpose is stated",
    "means": "the recipient's means of re-identifying are not stated",
}
_FIGURES = {
    "residues": {"documents": "documents with a direct identifier"},
    "isolation": {"alone": "subjects alone", "under_k": "subjects in a crowd under k"},
    "gaps": {
        "alone": "subjects alone by the gaps between their dates",
        "under_k": "subjects in a crowd under k, by gaps and traits",
    },
    "linkage": {"linked": "subjects linked", "under_k": "subjects in a crowd under k, by the table's values"},
    "inference": {"disclosed": "subjects whose traits disclose a condition"},
}


@app.command()
def assess(
    recipient: Annotated[
        str | None, typer.Option(metavar="NAME", help="One of the policy's recipients.")
    ] = None,
    outside: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table that they could hold.")
    ] = None,
    rare_diseases: Annotated[Path | None, typer.Option(metavar="FILE", help="More rare diseases.")] = None,
    k: Annotated[int, typer.Option("--k", "-k", min=2, help="The smallest crowd that passes.")] = 5,
    valid_days: Annotated[int, typer.Option(help="How long the assessment holds.")] = 180,
    review: Annotated[bool, typer.Option("--review", help="Send the rare cases to review.")] = False,
    generalise: Annotated[
        bool, typer.Option("--generalise", help="If the export fails, coarsen it until it passes.")
    ] = False,
    data: Data = None,
    policy: PolicyName = None,
    as_json: Json = False,
) -> None:
    """Test isolation, gaps, linkage, inference and the vectors. Exits with 3 unless it passes."""
    from paravent import services

    with open_context(data, policy, "cohort", "reidentify") as context:
        result = services.assess(
            context,
            recipient,
            outside=outside,
            rare_diseases=rare_diseases,
            k=k,
            valid_days=valid_days,
            review=review,
            generalise=generalise,
        )
    if as_json:
        print_json(result.figures | {"exposed": result.exposed, "sent_to_review": result.sent_to_review})
    else:
        figures = result.figures
        lines = [*_test_lines(figures, result.exposed), *_loss_lines(figures), *_vector_lines(figures)]
        typer.echo(printable("\n".join(lines)))
    if review:
        say(f"{result.sent_to_review} documents were sent to `paravent review`.")
    if result.verdict == "fail" and not result.exposed["residues"]:
        say(_NO_LEVEL if generalise else _TRY_GENERALISING)
    elif result.verdict == "pass" and (earlier := result.standing_failures):
        say(f"These failures still stand, and block the export: {', '.join(earlier)}. {_STANDS}")
    if result.verdict != "pass":
        raise typer.Exit(BLOCKED)


@app.command("sign-off")
def sign_off(
    recipient: RecipientName,
    by: Annotated[str, typer.Option(metavar="NAME", help="Who takes the decision.")],
    purpose: Annotated[str | None, typer.Option(metavar="TEXT", help="What the export is for.")] = None,
    means: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What the recipient could use to re-identify someone.")
    ] = None,
    organisation: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The dossier's TOML file, to take those two from.")
    ] = None,
    override: Annotated[
        str | None,
        typer.Option(metavar="REASON", help="Set aside the failures that stand. The dossier shows it."),
    ] = None,
    data: Data = None,
    policy: PolicyName = None,
) -> None:
    """Approve a recipient's last assessment, which must pass and still hold."""
    from paravent import services
    from paravent.evidence.dossier.organisation import read_organisation

    declared = read_organisation(organisation)
    purpose, means = purpose or declared.processing.purposes, means or declared.means.get(recipient)
    with open_context(data, policy, "cohort") as context:
        signed = services.sign_off(context, recipient, by, purpose=purpose, means=means, override=override)
    say(f"Assessment {signed.assessment} is signed off.")
    if signed.overridden:
        say(f"Failures overridden, as the dossier's first page will say: {', '.join(signed.overridden)}.")
    for blank in signed.blank:
        say(f"Warning: {_BLANKS[blank]}, and the dossier will say so. Sign again with --{blank}.")


@app.command()
def export(
    recipient: RecipientName,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The JSON Lines file to write.")],
    data: Data = None,
    policy: PolicyName = None,
    as_json: Json = False,
) -> None:
    """Write every pseudonymised record for a recipient. Outside the perimeter, the gate must be open."""
    from paravent.services import export_records

    with open_context(data, policy, "cohort") as context:
        result = export_records(context, recipient, out)
    if as_json:
        print_json(result)
    say(f"Exported {result['documents']} documents of {result['subjects']} subjects, pseudonymised.")
    for line in _loss_lines(result):
        say(line)


def _test_lines(figures: dict[str, Any], exposed: dict[str, list[str]]) -> Iterator[str]:
    from paravent.evidence.evaluation_rates import written

    yield f"Verdict: {figures['verdict']} ({figures['subjects']} subjects, k = {figures['k']})"
    for name, test in figures["tests"].items():
        yield f"{name.capitalize()}: {test['verdict']}" + (
            f" ({_DOUBTS[test['doubt']]})" if test["doubt"] else ""
        )
        yield from (f"  {label}: {written(test[key])}" for key, label in _FIGURES[name].items() if test[key])
        if numbers := test.get("unquoted_columns"):
            listed = ", ".join(map(str, numbers))
            yield f"  not tested, for no record quotes their values: the table's columns {listed}"
        if ids := exposed[name]:
            yield f"  subjects: {', '.join(ids[:_LISTED])}" + (
                ", ... (--json has all)" if ids[_LISTED:] else ""
            )


def _loss_lines(figures: dict[str, Any]) -> Iterator[str]:
    from paravent.evidence.evaluation_rates import written

    if loss := figures["generalisation"]:
        ages = f"in bands of {loss['age_band']} years" if loss["age_band"] else "removed"
        dates = f"by {loss['period']}" if loss["period"] else "removed"
        yield f"Generalised at level {loss['level']}"
        yield f"  {loss['ages']} ages {ages}, {loss['dates']} dates {dates}"
        yield f"  terms masked (diagnoses, traits, the table's values): {loss['terms']}"
        yield f"  records that lost such a term: {written(loss['with_masks'])}"
        yield f"  subjects left out: {written(loss['left_out'])}"
        yield f"  words changed in the other records: {written(loss['words_changed'])}"


def _vector_lines(figures: dict[str, Any]) -> Iterator[str]:
    from paravent.evidence.evaluation_rates import written

    vectors = figures["vectors"]
    if vectors["subjects"] < 2:
        yield "Vectors: not measured, for it takes two subjects"
        return
    yield f"Vectors: subjects picked out of {vectors['subjects']}; chance is {100 * vectors['chance']:.1f} %"
    for attack, forms in vectors["attacks"].items():
        for form, measured in forms.items():
            yield f"  known {attack}, {form}: {written(measured) if measured else 'not measured'}"
