"""Reads what only the organisation knows. Whatever it leaves out is shown as still to be filled in."""

import tomllib
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, ValidationError

from paravent.connectors.sources.source import Source, named_in_errors
from paravent.errors import InputError
from paravent.validation import describe

_MAX_BYTES = 2**20
_PARTIES = ("processors", "partners")
_EU = frozenset("AT BE BG CY CZ DE DK EE EL ES FI FR GR HR HU IE IT LT LU LV MT NL PL PT RO SE SI SK".split())  # noqa: SIM905
_EU_OVERSEAS = frozenset(["GF", "GP", "MF", "MQ", "RE", "YT", "AX"])
_EEA_ONLY = frozenset(["IS", "LI", "NO"])

Text = Annotated[str | None, AfterValidator(lambda text: (text or "").strip() or None)]
Country = Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True, pattern=r"^[A-Za-z]{2}$")]
Scale = Literal[1, 2, 3, 4] | None


class _Declaration(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Controller(_Declaration):
    name: Text = None
    address: Text = None
    representative: Text = None
    dpo: Text = None


class Processing(_Declaration):
    name: Text = None
    purposes: Text = None
    legal_basis: Literal["6.1.a", "6.1.b", "6.1.c", "6.1.d", "6.1.e", "6.1.f"] | None = None
    special_category_basis: Text = None
    data_subjects: Text = None
    data_categories: Text = None
    users: Text = None
    retention: Text = None
    hosting: Text = None
    standards: Text = None
    accuracy: Text = None
    information: Text = None
    consent: Text = None
    objection: Text = None
    other_measures: Text = None


class Contract(_Declaration):
    """Holds the clauses of art. 28(3), (a) to (h)."""

    instructions: bool | None = None
    confidentiality: bool | None = None
    security: bool | None = None
    sub_processors: bool | None = None
    rights: bool | None = None
    assistance: bool | None = None
    deletion: bool | None = None
    audits: bool | None = None


class _Party(_Declaration):
    name: str
    recipient: Text = None  # Its name in the policy.
    countries: tuple[Country, ...] = ()
    transfer_safeguard: Text = None


class Partner(_Party):
    """Describes a recipient that decides its own purposes, so that art. 28 does not apply to it."""

    role: Literal["controller", "joint_controller"] = "controller"
    agreement: Text = None


class Processor(_Party):
    service: Text = None
    hds_certified: bool | None = None
    contract: Contract = Contract()


class FearedEvent(_Declaration):
    impacts: Text = None
    threats: Text = None
    sources: Text = None
    severity: Scale = None
    likelihood: Scale = None


class Risks(_Declaration):
    access: FearedEvent = FearedEvent()
    modification: FearedEvent = FearedEvent()
    disappearance: FearedEvent = FearedEvent()


class Validation(_Declaration):
    action_plan: Text = None
    dpo_opinion: Text = None
    data_subjects_opinion: Text = None
    decision: Text = None


class Organisation(_Declaration):
    version: Literal[1] = 1
    controller: Controller = Controller()
    processing: Processing = Processing()
    means: dict[str, Text] = {}  # By recipient of the policy.
    processors: tuple[Processor, ...] | None = None  # An empty list says that there is none.
    partners: tuple[Partner, ...] = ()
    risks: Risks = Risks()
    validation: Validation = Validation()


def read_organisation(path: Path | Source | None) -> Organisation:
    if path is None:
        return Organisation()
    try:
        with named_in_errors(path) if isinstance(path, Path) else nullcontext(path) as source:
            return Organisation.model_validate(tomllib.loads(source.text(_MAX_BYTES)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"The organisation file is not valid TOML: {error}. Correct it.") from None
    except ValidationError as error:
        raise InputError(f"Organisation file, {describe(error)}. See docs/dossier.md.") from None


def declared(organisation: Organisation, recipients: dict[str, bool]) -> dict[str, Any]:
    """Returns what the organisation declares.

    `recipients` says of each one in use whether it is outside the perimeter. One that is not declared
    as a processor or a partner is presumed to be a processor."""
    processors = list(organisation.processors or ())
    named = {party.recipient for party in (*processors, *organisation.partners) if party.recipient}
    if unknown := (named | organisation.means.keys()) - recipients.keys():
        raise InputError(
            f'The organisation file names the recipient "{min(unknown)}", which the policy lacks.'
        )
    presumed = [
        Processor(name=name, recipient=name)
        for name, outside in recipients.items()
        if outside and name not in named
    ]
    facts = organisation.model_dump(mode="json", exclude={"version"})
    facts["means"] = {name: organisation.means.get(name) for name in recipients}
    facts["partners"] = list(map(_described, organisation.partners))
    if processors or presumed:
        facts["processors"] = [
            _described(each) | {"presumed": each in presumed} for each in processors + presumed
        ]
    unlisted = ["processors"] if presumed and organisation.processors is None else []
    return facts | {"to_fill": [*_gaps(facts), *unlisted]}


def _described(party: _Party) -> dict[str, Any]:
    abroad = sorted(set(party.countries) - _EU - _EU_OVERSEAS)
    zone = "third_country" if set(abroad) - _EEA_ONLY else "eea" if abroad else "eu"
    transfer = {"zone": zone if party.countries else "unknown", "outside_eu": abroad}
    return party.model_dump(mode="json") | {"transfer": transfer}


def _gaps(facts: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in facts.items():
        if prefix.startswith(_PARTIES) and key in ("recipient", "transfer"):
            continue
        if key == "transfer_safeguard" and facts["transfer"]["zone"] != "third_country":
            continue
        if isinstance(value, dict):
            yield from _gaps(value, f"{prefix}{key}.")
        elif key in _PARTIES and value is not None:
            for number, party in enumerate(value, 1):
                yield from _gaps(party, f"{key}.{number}.")
        elif value is None or value == []:
            yield prefix + key
