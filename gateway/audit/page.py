"""The pages to print or to send: a receipt, a notice to a recipient, and the answer to an access request."""

import re
from datetime import UTC, datetime
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from paravent.audit import wording


def render(template: str, **values: Any) -> str:
    page = _environment().get_template(template).render(wording=wording, **values)
    return re.sub("[\0\ud800-\udfff]", "\ufffd", page)  # A stored text may hold what UTF-8 or HTML cannot.


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("paravent.audit", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["moment"] = lambda time: (
        f"{datetime.fromisoformat(time).astimezone(UTC):%d/%m/%Y %H:%M:%S} UTC"
    )
    environment.filters["day"] = lambda time: "/".join(reversed(str(time)[:10].split("-")))
    return environment
