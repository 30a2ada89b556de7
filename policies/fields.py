"""The types that the parts of a policy are made of."""

from typing import Annotated

import regex
from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints


def _compiled(pattern: str) -> str:
    try:
        if regex.fullmatch(pattern, ""):
            raise ValueError("the expression matches empty text")
    except regex.error as error:
        raise ValueError(f"not a regular expression ({error})") from None
    return pattern


EntityName = Annotated[str, StringConstraints(pattern=r"^[A-Z]+(_[A-Z]+)*$", max_length=24)]
Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Expression = Annotated[str, AfterValidator(_compiled)]


class PolicyPart(BaseModel):
    """Refuses unknown fields, and quotes no value in its errors."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)
