import re
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_no_two_classes_share_a_name():
    files = [
        path for folder in ("gateway", "connectors", "policies") for path in (ROOT / folder).rglob("*.py")
    ]
    names = Counter(
        name for path in files for name in re.findall(r"(?m)^class (\w+)", path.read_text(encoding="utf-8"))
    )
    assert names and [name for name, count in names.items() if count > 1] == []
