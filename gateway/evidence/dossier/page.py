"""Renders the dossier as one printable page, with no script and nothing fetched."""

import re
from datetime import datetime
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

LANGUAGES = ("fr", "en")
_FOLDER = Path(__file__).with_name("templates")


class _Wording:
    def __init__(self, language: str) -> None:
        self._is_french = language == "fr"
        self._labels = yaml.safe_load((_FOLDER / "labels.yaml").read_text(encoding="utf-8"))

    def either(self, french: str, english: str, *values: object) -> str:
        if not self._is_french:
            return english.format(*values)
        for mark in ":;?%»":
            french = french.replace(f" {mark}", f"\u00a0{mark}")
        french = re.sub(r"\b(partie|annexe|art\.) ", "\\1\u00a0", french)
        return french.replace("« ", "«\u00a0").replace("'", "’").format(*values)

    def label(self, key: object, group: str) -> str:
        return self.either(*self._labels[group][key]) if key in self._labels[group] else str(key)

    def percent(self, share: float) -> str:
        # A rate with a miss must never read 100.0, nor one with a hit 0.0.
        figure = f"{min(max(100 * share, 0.1), 99.9) if 0 < share < 1 else 100 * share:.1f}"
        return f"{figure.replace('.', ',') if self._is_french else figure}\u00a0%"

    def number(self, count: int) -> str:
        return f"{count:,}".replace(",", "\u00a0") if self._is_french else f"{count:,}"

    def day(self, moment: str) -> str:
        return f"{datetime.fromisoformat(moment):{'%d/%m/%Y' if self._is_french else '%Y-%m-%d'}}"


def render(dossier: dict[str, Any]) -> str:
    wording = _Wording(dossier["language"])
    environment = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {name: getattr(wording, name) for name in ("label", "percent", "number", "day")}
    environment.globals |= {"t": wording.either, "d": dossier, "org": dossier["organisation"]}
    return environment.get_template("dossier.html").render()
