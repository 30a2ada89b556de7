"""What programs may rely on, one fact a line. `python -m tests.surface` adds today's to surface.txt."""

import dataclasses
import inspect
import tempfile
from pathlib import Path

from pydantic import BaseModel
from typer.main import get_command

import paravent
import paravent.langchain
from paravent import errors
from paravent.anonymizer import Result
from paravent.cli.app import app
from paravent.finding import Finding
from paravent.server.app import create_app
from paravent.services.ask.ask import Answer
from paravent.services.ask.citations import Citation
from paravent.services.ingest.outcome import IngestReport, Outcome
from paravent.services.review import HeldDocument, Review
from paravent.services.subjects.records import Subjects
from paravent.settings import Settings

PROMISED = Path(__file__).with_name("surface.txt")
_RETURNED = Result, Finding, IngestReport, Outcome, Answer, Citation, Review, HeldDocument, Subjects
_INTERNAL = (
    *("Caller.require", "Caller.reaches", "Policy.recipient_at", "Gateway(", "Review("),
    *("Outcome.rejection", "ParaventError(", "Caller.cares_for", "Caller.may_enrol", "Subjects("),
)
_CONSOLES_OWN = ("/api/v1/markdown", "/api/v1/audit/actions", "/auth/methods")


def surface():
    named = [getattr(module, name) for module in (paravent, paravent.langchain) for name in module.__all__]
    lines = [line for kind in (*named, *_RETURNED) for line in _class(kind) if not line.startswith(_INTERNAL)]
    for name, error in inspect.getmembers(errors, inspect.isclass):
        lines += [f"errors.{name} is a {base.__name__}" for base in error.__mro__[1:-3]]
    lines += [f"setting {name}" for name in Settings.model_fields]
    lines += _fields("policy", paravent.Policy.model_json_schema(), paravent.Policy.model_json_schema())
    return sorted({*lines, *_command("paravent", get_command(app)), *_routes()})


def _class(kind):
    name = kind.__name__
    yield name
    if dataclasses.is_dataclass(kind):
        yield from (f"{name}.{field.name}" for field in dataclasses.fields(kind))
    is_built_by_users = kind in (paravent.Subject, paravent.Caller) or not dataclasses.is_dataclass(kind)
    if "__init__" in vars(kind) and is_built_by_users:
        yield from _parameters(name, kind.__init__)
    for member, value in vars(kind).items():
        if not member.startswith("_") and not (issubclass(kind, BaseModel) and member.startswith("model_")):
            yield f"{name}.{member}"
            if inspect.isfunction(value) or isinstance(value, classmethod):
                yield from _parameters(f"{name}.{member}", getattr(kind, member))


def _parameters(name, function):
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for place, each in enumerate(parameters):
        if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL):
            yield (
                f"{name}({each.name}=)" if each.kind is each.KEYWORD_ONLY else f"{name}({place}: {each.name})"
            )


def _command(path, command):
    yield path
    for parameter in command.params:
        flags = [*parameter.opts, *parameter.secondary_opts]
        yield from (f"{path} {flag}" for flag in flags if flag.startswith("-"))
    for name, inner in getattr(command, "commands", {}).items():
        yield from _command(f"{path} {name}", inner)


def _routes():
    with tempfile.TemporaryDirectory() as folder, paravent.Gateway.open(Path(folder, "data")) as gateway:
        api = create_app(gateway._context).openapi()
    for path, methods in api["paths"].items():
        if path.startswith(_CONSOLES_OWN):
            continue
        for method, operation in methods.items():
            yield (route := f"{method.upper()} {path}")
            yield from (f"{route} {each['in']} {each['name']}" for each in operation.get("parameters", ()))
            bodies = {"takes": operation.get("requestBody", {})} | operation["responses"]
            for role, body in bodies.items():
                for content in body.get("content", {}).values() if role != "default" else ():
                    yield from _fields(f"{route} {role}", content.get("schema", {}), api)


def _fields(owner, schema, whole):
    """The fields of a JSON schema's top level."""
    if "$ref" in schema:
        reference, schema = schema["$ref"], whole
        for step in reference.split("/")[1:]:
            schema = schema[step]
    yield from (f"{owner} {name}" for name in schema.get("properties", ()))


if __name__ == "__main__":
    before = PROMISED.read_text().splitlines() if PROMISED.exists() else []
    PROMISED.write_text("\n".join(sorted({*before, *surface()})) + "\n")
