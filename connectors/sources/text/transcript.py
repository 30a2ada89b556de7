"""Reads transcripts: WebVTT, SRT, and dialogue in plain text."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.form import Form
from paravent.connectors.sources.loader import SourceLoader
from paravent.connectors.sources.people import person_name
from paravent.errors import InputError

_CLOCK = r"[\[(]?\d\d?:\d\d(?::\d\d)?(?:[.,]\d+)?[\])]?"
_NAME = (
    r"[A-ZÀ-Ý][\w.'’-]{0,30}(?:,? (?:[A-ZÀ-Ý\d][\w.'’-]{0,30}|d[eu]|l[ea]|van|el)){0,4}"
    r"(?: \([^()\n]{1,30}\))?"
)
_TURN = re.compile(
    rf"^(?:{_CLOCK} ?-? ?)?(?:[-–—>]{{1,2}} ?)?"
    rf"(?:\[(?P<tagged>{_NAME})\] ?:?|(?P<name>{_NAME})(?: {_CLOCK})?\s?:)"
    r"(?:[^\S\n]+|$)",
    re.MULTILINE,
)
_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,60})?\s([^<>]{1,100})>")
_SPEECH = re.compile(r"\b(?:je|j['’]|vous|tu|bonjour|merci|oui)\b", re.IGNORECASE)


def speakers_of(text: str) -> list[str]:
    """Returns the speakers, or None unless the text is a dialogue: in a form, "Traitement :" opens a line
    too."""
    text = text.replace("\u00a0", " ")
    turns = list(_TURN.finditer(text)) if "?" in text else []
    labels = Counter(turn["tagged"] or turn["name"] for turn in turns)
    spoken = {
        turn["tagged"] or turn["name"]
        for turn in turns
        if _SPEECH.search(text[turn.end() : turn.end() + 300].lstrip().partition("\n")[0])
    }
    recurring = sum(count for label, count in labels.items() if label in spoken)
    if len(spoken) < 2 or recurring < max(3, len(turns) / 2) or len(spoken) == recurring:
        return []
    return [name for label in labels if label in spoken and (name := person_name(label))]


class SubtitleLoader(SourceLoader):
    """Reads subtitles and joins one speaker's cues, for a number or a name is often cut between two."""

    def _parts(self) -> Iterator[SourceDocument]:
        form, speaker = Form(), None
        for voice, speech in _lines(self.source.text()):
            if voice and voice != speaker:
                speaker, name = voice, person_name(voice)
                before, _, after = voice.partition(name) if name else (voice, "", "")
                form.add("\n" * bool(form.length) + before)
                form.add(name or "", "PERSON")
                form.add(f"{after} :")
            form.add(" " * bool(form.length and speech) + speech)
        if not form.length:
            raise InputError("It has no subtitle. Export it again as WebVTT or SRT.", code="file_empty")
        form.add("\n")
        yield form.document()


def _lines(text: str) -> Iterator[tuple[str | None, str]]:
    for block in re.split(r"\n[^\S\n]*\n", text):
        lines = block.strip().split("\n")
        timing = next((place for place, line in enumerate(lines) if "-->" in line), len(lines))
        for line, following in pairwise([*lines[timing + 1 :], ""]):
            if "-->" in line or ("-->" in following and line.strip().isdigit()):
                continue
            pieces = _VOICE.split(line)
            for voice, marked in zip([None, *pieces[1::2]], pieces[::2], strict=True):
                speech = html.unescape(re.sub(r"<[^<>]*>|\{\\[^{}]*\}", "", marked))
                speech = " ".join(speech.split())
                if voice:
                    yield html.unescape(voice).strip(), speech
                elif turn := _TURN.match(speech):
                    yield turn["tagged"] or turn["name"], speech[turn.end() :]
                elif speech:
                    yield None, speech
