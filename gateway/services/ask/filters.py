"""Filters on metadata, which is stored pseudonymised, and on each document's real day and type."""

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, NoReturn, TypeGuard

from langchain_core.documents import Document

from paravent.alias_format import ALIAS
from paravent.errors import InputError
from paravent.guard.aliases import ConversationAliases
from paravent.pseudonymiser import Scope
from paravent.retrieval.periods import Days, written_days
from paravent.services.context import Context
from paravent.services.documents import as_whole_document
from paravent.services.ingest.metadata import MetadataCleaner, as_json
from paravent.services.reidentify import metadata_as_written
from paravent.services.timeline import Timeline, read_timeline
from paravent.store import Record, StoredDocument
from paravent.timeline.types import named_type
from paravent.transform.aliases import AliasTable
from paravent.transform.spellings import map_leaves

Filter = Mapping[str, Any] | Callable[[Document], bool] | None
Where = Callable[[Record, Sequence[StoredDocument]], list[int]]  # Gives the places of those that pass.

_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}
_OPERATORS = ("$eq", "$ne", "$in", "$nin", *_ORDERINGS)
_EXAMPLE = 'filter={"date": {"$gte": "2025-01-01"}}'


class _RealValues:
    """Reads a record's real days and types, once, if a filter needs them."""

    def __init__(self, context: Context, record: Record, documents: Sequence[StoredDocument]) -> None:
        self._context, self._record, self._documents = context, record, documents

    @cached_property
    def table(self) -> AliasTable:
        return self._context.aliases(self._record, self._record.aliases())

    @cached_property
    def timeline(self) -> Timeline:
        return read_timeline(self._documents, self.table)


class _Candidate(NamedTuple):
    real: _RealValues
    document: StoredDocument
    place: int

    @property
    def metadata(self) -> dict[str, Any]:
        return self.document.content["metadata"]

    @property
    def days(self) -> Days | None:
        """Gives the user's own "date" if there is one, and else the day that was found."""
        if "date" in self.metadata:
            return written_days(str(metadata_as_written(self.document, self.real.table)["date"]))
        day = self.real.timeline.entries[self.place].day
        return (day, day) if day else None


_Test = Callable[[_Candidate], bool]


def where_of(context: Context, filter: Filter, record: Record | None) -> Where | None:
    """Checks a filter and builds it. `record` is None for a cohort."""
    if callable(filter):
        labels = {context.policy.entities[entity].label for entity in ("DATE", "BIRTH_DATE")}
        return lambda _, documents: [
            at for at, each in enumerate(documents) if filter(_for_function(each, labels))
        ]
    if not isinstance(filter, Mapping | None):
        raise InputError("A filter is a dict of metadata values, or a function of a Document.")
    if not filter:
        return None
    test = _FilterReader(context, record).all_of(as_json(filter))

    def where(searched: Record, documents: Sequence[StoredDocument]) -> list[int]:
        real = _RealValues(context, searched, documents)
        return [at for at, each in enumerate(documents) if test(_Candidate(real, each, at))]

    return where


class _FilterReader:
    def __init__(self, context: Context, record: Record | None) -> None:
        self._context, self._record = context, record

    def all_of(self, wanted: Any) -> _Test:
        if not isinstance(wanted, dict):
            raise InputError('"$and" and "$or" take a list of filters.')
        tests = [test for key, value in wanted.items() for test in self._tests(key, value)]
        return lambda candidate: all(test(candidate) for test in tests)

    def _tests(self, key: str, wanted: Any) -> list[_Test]:
        if key in ("$and", "$or"):
            parts = [*map(self.all_of, wanted if isinstance(wanted, list) else [None])]
            return parts if key == "$and" else [lambda candidate: any(test(candidate) for test in parts)]
        conditions = wanted if isinstance(wanted, dict) else {"$eq": wanted}
        if key.startswith("$") or not conditions or not conditions.keys() <= {*_OPERATORS}:
            raise InputError(
                f"A filter compares with values, lists of values, or by {', '.join(_OPERATORS)}. "
                "For more, pass a function."
            )
        return [self._test(key, name, value) for name, value in conditions.items()]

    def _test(self, key: str, name: str, value: Any) -> _Test:
        if name in _ORDERINGS:
            return self._ordering(key, name, value)
        equals = self._equality(key, value if isinstance(value, list) else [value])
        return equals if name in ("$eq", "$in") else lambda candidate: not equals(candidate)

    def _equality(self, key: str, values: list[Any]) -> _Test:
        if any(isinstance(value, dict) for value in values):
            raise InputError("A filter compares with values or lists of values. For more, pass a function.")
        stored = [*values, *self._hidden(key, values)]
        types = {named_type(value) for value in values if key == "type" and isinstance(value, str)} - {None}
        periods = [days for value in values if key == "date" and (days := _bound(value))]
        if periods:
            self._allow_real_dates()

        def test(candidate: _Candidate) -> bool:
            if key in candidate.metadata:
                own = candidate.metadata[key]
                if any(item in stored for item in (own if isinstance(own, list) else [own])):
                    return True
            elif types:
                return candidate.real.timeline.entries[candidate.place].type in types
            days = candidate.days if periods else None
            return days is not None and any(first <= days[0] and days[1] <= last for first, last in periods)

        return test

    def _ordering(self, key: str, name: str, value: Any) -> _Test:
        compare = _ORDERINGS[name]
        if key == "date" and (bound := _bound(value)):
            self._allow_real_dates()
            # "$lte": "2024" takes in all of 2024, and "$gt": "2024" none of it.
            day, side = bound[name in ("$gt", "$lte")], name in ("$lt", "$lte")
            return lambda candidate: (days := candidate.days) is not None and compare(days[side], day)
        if key == "date" or not _is_number(value):
            raise InputError(
                f'{name} compares numbers or, under the key "date", days, months and years, as in {_EXAMPLE}.'
            )
        return lambda candidate: _is_number(own := candidate.metadata.get(key)) and compare(own, value)

    def _hidden(self, key: str, values: list[Any]) -> list[Any]:
        """Returns the values as one record stores them, so that a name finds its alias."""
        if (record := self._record) is None:
            return []
        context = self._context
        table = ConversationAliases(record.digest, record.aliases(), reversible=context.policy.reversible)
        hidden = MetadataCleaner(context.models.pseudonymiser).clean(
            values, Scope(table, record.subject), key
        )
        # A mask would match every masked value.
        return [value for value in hidden if context.policy.mask not in str(value)]

    def _allow_real_dates(self) -> None:
        """Refuses over a cohort, where asking who was seen on a given day re-identifies."""
        if self._record is None and self._context.policy.entities["DATE"].action != "keep":
            self._context.caller.require("reidentify")


def _bound(value: Any) -> Days | None:
    is_plain = isinstance(value, str | int) and not ALIAS.search(str(value))
    return written_days(str(value)) if is_plain else None


def _is_number(value: Any) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


class _DateAlias(str):
    """Stands for a hidden date before a function, which would otherwise compare the alias in silence."""

    def _refuse(self, *_: object) -> NoReturn:
        raise InputError(
            f"A filter function sees the alias of a date, never the date. Use a dict, as in {_EXAMPLE}.",
            code="date_alias_compared",
        )

    __lt__ = __le__ = __gt__ = __ge__ = _refuse

    def startswith(self, prefix: Any, *bounds: Any) -> bool:
        return super().startswith(self._unless_a_date(prefix), *bounds)

    def __eq__(self, other: object) -> bool:
        return super().__eq__(self._unless_a_date(other))

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__

    def __contains__(self, part: Any) -> bool:
        return super().__contains__(self._unless_a_date(part))

    def __getitem__(self, place: Any) -> str:
        return _DateAlias(super().__getitem__(place))

    def __str__(self) -> str:
        return self

    def _unless_a_date(self, other: Any) -> Any:
        return self._refuse() if re.match(r"\W*\d", str(other)) else other


def _for_function(stored: StoredDocument, date_labels: set[str]) -> Document:
    def guarded(value: Any, *_: object) -> Any:
        is_date = isinstance(value, str) and (alias := ALIAS.match(value)) and alias["label"] in date_labels
        return _DateAlias(value) if is_date else value

    document = as_whole_document(stored)
    document.metadata = map_leaves(document.metadata, guarded)
    return document
