"""Annotated sentences, "Vu par [Le Goff](PERSON).", as a text and its findings."""

import re

from paravent.finding import Finding

_MARK = re.compile(r"\[([^\[\]]+)\]\(([A-Z_]+)\)")


def parse(sentence, policy):
    text, findings, copied = "", [], 0
    for mark in _MARK.finditer(sentence):
        text += sentence[copied : mark.start()]
        rule = policy.entities[mark[2]]
        findings.append(
            Finding(len(text), len(text) + len(mark[1]), mark[2], rule.kind, rule.action, 1, "test")
        )
        text += mark[1]
        copied = mark.end()
    return text + sentence[copied:], findings
