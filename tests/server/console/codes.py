"""Reads from the source every cause that an error can carry, and every action that the audit log records."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parents[3]


class SourceCodes:
    def __init__(self, files):
        self._nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text()))]
        self._constants = defaultdict(set)
        for node in self._nodes:
            if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant | ast.Tuple):
                names, values = (_items(each) for each in (node.targets[0], node.value))
                for name, value in zip(names, values, strict=False):
                    if isinstance(name, ast.Name) and isinstance(value, ast.Constant):
                        self._constants[name.id].add(value.value)

    def causes(self):
        defaults = (node.body for node in self._nodes if isinstance(node, ast.ClassDef))
        own = [each for body in defaults for each in body if isinstance(each, ast.Assign)]
        declared = [each.value for each in own if getattr(each.targets[0], "id", "") == "code"]
        return self._passed_as("code", "cause").union(*map(self._strings, declared))

    def actions(self):
        # Policies have actions too, but theirs have no dot.
        dotted = {each for each in self._passed_as("action") if "." in each}
        return dotted | self._passed_as("action", to=("log", "append", "audited_first"))

    def _passed_as(self, *parameters, to=None):
        """Collects the strings given for these parameters, by keyword or by position."""
        places = defaultdict(set)
        for name, function in self._functions():
            own = [each.arg for each in function.args.args if each.arg not in ("self", "cls")]
            places[name] |= {place for place, each in enumerate(own) if each in parameters}
        found = set()
        for call in (node for node in self._nodes if isinstance(node, ast.Call)):
            function, arguments = call.func, call.args
            if _name(function) == "partial":
                function, *arguments = arguments
            name = _name(function)
            if to is None or name in to:
                given = [each for place, each in enumerate(arguments) if place in places[name]]
                given += [each.value for each in call.keywords if each.arg in parameters]
                found.update(*map(self._strings, given))
        return {each for each in found if isinstance(each, str) and re.fullmatch(r"[a-z_.]+", each)}

    def _functions(self) -> Iterator[tuple[str, ast.FunctionDef]]:
        for node in self._nodes:
            if isinstance(node, ast.FunctionDef):
                yield node.name, node
            elif isinstance(node, ast.ClassDef):
                makers = (each for each in node.body if getattr(each, "name", "") in ("__init__", "__new__"))
                yield from ((node.name, each) for each in makers)

    def _strings(self, node):
        match node:
            case ast.Constant(value):
                return {value}
            case ast.IfExp(_, body, otherwise):
                return self._strings(body) | self._strings(otherwise)
            case ast.BoolOp(_, values):
                return set().union(*map(self._strings, values))
            case ast.Name(name) if name.isupper():
                return self._constants[name]
        return set()


def _name(function):
    return getattr(function, "id", None) or getattr(function, "attr", "")


def _items(node):
    return node.elts if isinstance(node, ast.Tuple) else [node]


def python_files(root=ROOT):
    return [file for folder in ("gateway", "connectors") for file in (root / folder).rglob("*.py")]
