"""Pydantic's complaints, without the values that it would echo."""

from pydantic import ValidationError


def describe(error: ValidationError) -> str:
    problems = []
    for problem in error.errors(include_input=False, include_url=False)[:3]:
        message = "unknown field" if problem["type"] == "extra_forbidden" else problem["msg"]
        place = ".".join(map(str, problem["loc"]))
        problems.append(f"{place}: {message}".removeprefix(": ").replace("Value error, ", ""))
    return "; ".join(problems)
