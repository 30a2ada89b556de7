"""Annotated sentences against a detector."""

from functools import cache

from paravent import Policy
from paravent.detect.detector import Detector
from paravent.policies.schema import Detectors
from tests.marked import parse


def rules_alone(policy="hds"):
    """Exact spans are asked of the rules only, so that new weights do not move them."""
    return Policy.load(policy).model_copy(update={"detectors": Detectors(tagger=False)})


@cache
def detector(policy="hds"):
    return Detector(rules_alone(policy))


def marked(text, findings):
    """The text, with what is hidden written as in the sentences."""
    for finding in reversed([finding for finding in findings if finding.action != "keep"]):
        value = text[finding.start : finding.end]
        text = f"{text[: finding.start]}[{value}]({finding.entity}){text[finding.end :]}"
    return text


def read(sentence, using=None, **context):
    """The sentence as the detector would have marked it."""
    text, _ = parse(sentence, Policy.load("hds"))
    return marked(text, (using or detector()).find(text, **context))
