"""Reading a policy file, and merging it over the policy that it extends."""

from os import PathLike
from pathlib import Path
from typing import Any

import yaml

from paravent.errors import ConfigurationError
from paravent.policies.entities import with_narrower_types

SHIPPED = ("hds", "strict", "mask", "business")
_MAX_PARENTS = 8
_MAX_BYTES = 4 * 2**20


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        # YAML lets the later of two equal keys win in silence, which could turn a rule off.
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.MarkedYAMLError(problem="a key is given twice", problem_mark=node.start_mark)
        return mapping


def read_policy(source: str | PathLike[str], folder: Path = Path(), depth: int = 0) -> dict[str, Any]:
    path = Path(__file__).with_name(f"{source}.yaml") if source in SHIPPED else folder / source
    if depth > _MAX_PARENTS:
        raise ConfigurationError(f'Policy {path}: "extends" loops, or goes over {_MAX_PARENTS} levels.')
    content = _parse(path)
    content.setdefault("name", path.stem)
    if "entities" in content:
        content["entities"] = with_narrower_types(content["entities"])
    parent = content.pop("extends", None)
    if parent is None:
        return content
    merged: dict[str, Any] = _merge(read_policy(str(parent), path.parent, depth + 1), content)
    return merged


def _parse(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise ConfigurationError(f"Policy {path}: larger than {_MAX_BYTES // 2**20} MB. Shorten it.")
        content = yaml.load(path.read_bytes(), _Loader)
    except OSError as error:
        raise ConfigurationError(
            f"Policy {path}: {error.strerror}. Name a YAML file, or one of {', '.join(SHIPPED)}."
        ) from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ConfigurationError(f"Policy {path}, line {line}: invalid YAML, {error.problem}.") from None
    except (yaml.YAMLError, RecursionError, ValueError):
        raise ConfigurationError(f"Policy {path}: not readable as YAML. Save it as UTF-8 text.") from None
    if not isinstance(content, dict):
        raise ConfigurationError(f'Policy {path}: expected fields, such as "extends: hds".')
    return content


def _merge(parent: Any, child: Any) -> Any:
    """Merges mappings key by key and adds up lists. Any other value replaces the parent's."""
    if isinstance(parent, dict) and isinstance(child, dict):
        return parent | {key: _merge(parent.get(key), value) for key, value in child.items()}
    if isinstance(parent, list) and isinstance(child, list):
        return parent + child
    return child
