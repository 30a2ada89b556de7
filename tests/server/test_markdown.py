import pytest
from hypothesis import given, settings, strategies as st

from paravent.server.markdown import formatted

TAGS = {
    "p",
    "h3",
    "ul",
    "ol",
    "li",
    "strong",
    "em",
    "code",
    "pre",
    "hr",
    "table",
    "thead",
    "tbody",
    "tr",
    "th",
    "td",
}
PIECES = [
    "*",
    "**",
    "_",
    "`",
    "```",
    "\n",
    "\n\n",
    "- ",
    "3. ",
    "# ",
    "|",
    "|-|-|",
    " ",
    "5",
    "mg",
    "<b>",
    "[1]",
    "(x)",
]


def outline(nodes):
    return "".join(
        n if isinstance(n, str) else f"<{n.tag}>{n.marker or ''}{outline(n.children)}</>" for n in nodes
    )


def tags(nodes):
    return {tag for node in nodes if not isinstance(node, str) for tag in (node.tag, *tags(node.children))}


def test_lays_out_headings_emphasis_lists_and_tables():
    text = "# Suivi\n\n**Eliquis** *5 mg* [PERSONNE_001]\n\n1. matin\n3. soir\n\n|a|\n|-|\n|b|"
    assert outline(formatted(text)) == (
        "<h3>Suivi</><p><strong>Eliquis</> <em>5 mg</> [PERSONNE_001]</><ol><li>1.matin</><li>3.soir</></>"
        "<table><thead><tr><th>a</></></><tbody><tr><td>b</></></></>"
    )


@pytest.mark.parametrize(
    "text",
    [
        "2*500 mg*3",
        "> 5 mg",
        "~5 mg puis ~~10~~",
        "[1]: Eliquis",
        "![a](x.png) [b](javascript:alert(1)) <img src=x> &lt;",
        "|dose|\n|-|\n|5 mg|sauf le soir|",
    ],
)
def test_leaves_as_written_what_formatting_would_change(text):
    assert outline(formatted(text)) == f"<p>{text}</>"


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_loses_no_figure_and_makes_only_harmless_elements(text):
    nodes = formatted(text)
    assert tags(nodes) <= TAGS and outline(nodes).count("5") == text.count("5")


def test_the_route_refuses_a_text_past_its_limit(server):
    assert server.api("markdown", text="- a").json()["nodes"][0]["tag"] == "ul"
    assert server.api("markdown", text="a" * 100_001).status_code == 400
