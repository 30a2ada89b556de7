"""A receipt as a page to print."""

from datetime import datetime
from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined

from paravent.audit import wording


def render(receipt: dict[str, Any]) -> str:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["moment"] = lambda time: f"{datetime.fromisoformat(time):%Y-%m-%d %H:%M:%S} UTC"
    template = files("paravent.audit").joinpath("receipt.html").read_text(encoding="utf-8")
    return environment.from_string(template).render(receipt=receipt, wording=wording)
