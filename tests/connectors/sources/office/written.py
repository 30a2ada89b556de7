"""Invented documents, written in each format's own markup."""

import struct

from tests.connectors.sources.files import zipped

_OOXML = "http://schemas.openxmlformats.org"
_WORD = (
    f'xmlns:w="{_OOXML}/wordprocessingml/2006/main" xmlns:m="{_OOXML}/officeDocument/2006/math" '
    f'xmlns:r="{_OOXML}/officeDocument/2006/relationships" xmlns:w14="urn:w14" xmlns:a="urn:a"'
)
_ODF = " ".join(f'xmlns:{name}="urn:{name}"' for name in ("office", "text", "table", "style", "draw", "form"))


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, properties=""):
    content = "".join(each if each.startswith("<") else run(each) for each in runs)
    return f"<w:p><w:pPr>{properties}</w:pPr>{content}</w:p>"


def docx(body, files=None, **parts):
    roots = {"footer1": "ftr"}
    written = {
        f"word/{name}.xml": f"<w:{roots.get(name, name)} {_WORD}>{markup}</w:{roots.get(name, name)}>"
        for name, markup in ({"document": f"<w:body>{body}</w:body>"} | parts).items()
    }
    return zipped({"[Content_Types].xml": "<Types/>"} | written | (files or {}))


def odt(body, styles="", files=None):
    content = (
        f"<office:document-content {_ODF}><office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:text>{body}</office:text></office:body></office:document-content>"
    )
    return zipped(
        {"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content} | (files or {})
    )


def rtf(body):
    fonts = r"{\fonttbl{\f0 Arial;}{\f1\fcharset2{\*\panose 05}Symbol;}{\f2\fcharset2 Wingdings;}}"
    return rf"{{\rtf1\ansi\deff0{fonts}{body}}}".encode("cp1252")


def mapi(properties, header=32, **storages):
    """A message, a recipient or an attachment, from {number: text, bytes or integer}."""
    listing, streams = bytes(header), {}
    for number, value in properties.items():
        if isinstance(value, int):
            listing += struct.pack("<HHIq", 0x40 if value > 2**32 else 3, number, 0, value)
        else:
            kind, content = (0x1F, value.encode("utf-16-le")) if isinstance(value, str) else (0x102, value)
            listing += struct.pack("<HHIq", kind, number, 0, len(content))
            streams[f"__substg1.0_{number:04X}{kind:04X}"] = content
    return {"__properties_version1.0": listing} | streams | storages


def compound(tree):
    """An OLE container, from {name: bytes or such a tree}. Each stream is under 4,096 bytes."""
    end, entries, small, chain = 0xFFFFFFFE, [], bytearray(), []

    def add(name, content):
        entry = {"name": name, "kind": 1, "next": 0xFFFFFFFF, "child": 0xFFFFFFFF, "start": end, "size": 0}
        entries.append(entry)
        rank = len(entries) - 1
        if isinstance(content, dict):
            for inner in [add(*item) for item in content.items()]:
                entries[inner]["next"], entry["child"] = entry["child"], inner
        else:
            blocks = -(-len(content) // 64)
            entry.update(kind=2, start=len(chain) if blocks else end, size=len(content))
            chain.extend([*range(len(chain) + 1, len(chain) + blocks), end][:blocks])
            small.extend(content.ljust(blocks * 64, b"\0"))
        return rank

    def place(content):
        start, count = len(table), -(-len(content) // 512)
        table.extend([*range(start + 1, start + count), end])
        sectors.extend(content.ljust(count * 512, b"\0"))
        return start

    add("Root Entry", tree)
    table, sectors = [0xFFFFFFFD], bytearray()
    entries[0].update(kind=5, start=place(small), size=len(small))
    small_table = place(struct.pack(f"<{len(chain)}I", *chain).ljust(-(-len(chain) // 128) * 512, b"\xff"))
    directory = place(b"".join(
        struct.pack("<64sHBBIII36xIQ", each["name"].encode("utf-16-le"), 2 * len(each["name"]) + 2,
                    each["kind"], 1, 0xFFFFFFFF, each["next"], each["child"], each["start"], each["size"])
        for each in entries
    ))  # fmt: skip
    header = struct.pack(
        "<8s16x5H6x10I", bytes.fromhex("d0cf11e0a1b11ae1"), 0x3E, 3, 0xFFFE, 9, 6,
        0, 1, directory, 0, 4096, small_table, -(-len(chain) // 128), end, 0, 0,
    )  # fmt: skip
    return header.ljust(512, b"\xff") + struct.pack(f"<{len(table)}I", *table).ljust(512, b"\xff") + sectors
