"""A caller in Python or over HTTP has no command line, so no message that can reach one names a flag."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
# Only a command runs these.
BEHIND_COMMANDS = (
    *("gateway/cli/", "gateway/evidence/", "gateway/detect/training/", "gateway/server/listening.py"),
    *(
        "gateway/services/files/copies.py",
        "gateway/services/files/cluster.py",
        "gateway/store/maintenance/restore.py",
    ),
    *("connectors/ray_cluster.py", "connectors/sources/batch.py"),
)


def flags(source):
    """Those in sentences, apart from docstrings and whole commands, which an operator can be asked to run."""
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    texts = [str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
    sentences = [re.sub(r"`paravent [^`]*`?", "", text) for text in texts if " " in text]
    return [flag for sentence in sentences for flag in re.findall(r"(?<![\w-])--[a-z]{2,}", sentence)]


def test_a_planted_flag_is_seen():
    assert flags('raise Error(f"No {thing}. Pass --subject, or run `paravent x --all`.")') == ["--subject"]


def test_no_message_outside_the_commands_names_a_flag():
    paths = [path for top in ("gateway", "connectors", "policies") for path in (ROOT / top).rglob("*.py")]
    sources = {path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8") for path in paths}
    found = {name: flags(source) for name, source in sources.items() if not name.startswith(BEHIND_COMMANDS)}
    assert found and {name: named for name, named in found.items() if named} == {}
