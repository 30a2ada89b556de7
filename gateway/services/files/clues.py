"""What a file's folder suggests about whose it is."""

import re
from collections.abc import Sequence

from paravent.dates import parse_date
from paravent.detect.vocabulary import is_common
from paravent.normalise import Normalised, fold, folded_words
from paravent.policies.titles import CIVIL, any_title
from paravent.policies.words import word_list
from paravent.subject import Subject

_NUMBERED_PERSON = re.compile(
    r"(?:p|pat|patiente?|ipp|nip|id|dossier|sujet|subject|client|usager|resident|salarie|assure)[-_ ]?\d+"
)
_NOT_A_PERSON = re.compile(
    r"\b(?:exports?|extract\w*|lot|batch|scans?|archives?|backup|sauvegarde|copie|tmp\w*|temp|test\w*|semaine"
    r"|sejours?|nda|venue|courriers?|documents?|docs?|img|dcim|saint|sainte|dr|docteur|service|hopital)\b"
)
_CODE = re.compile(r"(?:[a-z]{1,4}[-_]?)?\d[\d_ -]*[a-z]?")
_LONG_NUMBER = 6
_PERIOD = re.compile(r"(?:19|20)\d\d(?:[01]\d)?")


def folder_subject(folders: Sequence[str], text: str, always: bool) -> str | None:
    """Picks the folder that stands for a subject. `folders` starts with the one that was given.

    A wrong guess would merge many patients' files, so unless `always`, a folder counts only if it is named
    like a patient number or a person.
    """
    if not folders:
        return None
    given, below = folders[0], folders[1:]
    if always:
        return below[0] if below else given
    numbered = (name for name in (*below, given) if _NUMBERED_PERSON.fullmatch(fold(name)))
    likely = (name for name in below if _is_number(name) or _is_name(name, text))
    return (
        next(numbered, None)
        or next(likely, None)
        or (given if re.fullmatch(r"\d+", given) and _is_number(given) else None)
    )


def own_folder(folders: Sequence[str], text: str) -> str | None:
    """Returns the folder that was given, if it would count for a subject's had its parent been given."""
    return folder_subject(("", folders[0]), text, always=False) if folders and folders[0] else None


def folder_identity(folder: str, always: bool) -> Subject:
    """Reads "7730512648_VASSEUR_Odile" as subject 7730512648, whom an erasure will ask for by that number."""
    pieces = re.findall(r"\d+|[^\W\d_]+(?:['’-][^\W\d_]+)*", Normalised(folder).text)
    words = [piece for piece in pieces if not piece.isdigit()]
    numbers = [piece for piece in pieces if piece.isdigit() and len(piece) >= _LONG_NUMBER]
    letters = fold("".join(words))
    is_worded = letters in ("ipp", "nip") or (
        len(letters) > 4 and not _NUMBERED_PERSON.fullmatch(fold(folder))
    )
    has_number = not always and is_worded and len(numbers) == 1 and _is_number(folder)
    subject_id = numbers[0] if has_number else folder
    given = [word for word in words if folded_words(word)[0] in word_list("given")]
    if len(words) != 2 or not given or not _is_name(folder, ""):
        return Subject(subject_id)
    first = min(given, key=str.isupper)
    return Subject(subject_id, first, words[1 - words.index(first)])


def _is_number(folder: str) -> bool:
    words = " ".join(re.findall(r"\d+|[a-z]+", fold(folder)))
    numbers = [run for run in re.findall(r"\d{3,}", words) if not _PERIOD.fullmatch(run)]
    is_day = len(folder) > 6 and parse_date(folder) is not None
    # "Chambre 214" and "Étude 301" hold many people's files.
    is_alone = _CODE.fullmatch(fold(folder)) or any(len(run) >= _LONG_NUMBER for run in numbers)
    return bool(numbers and is_alone) and not is_day and not _NOT_A_PERSON.search(words)


def _is_name(folder: str, text: str) -> bool:
    words = [word for word in folded_words(folder) if not word.isdigit()]
    if not 0 < len(words) <= 5 or _NOT_A_PERSON.search(" ".join(words)):
        return False
    is_a_heading = any(len(word) > 3 and is_common(word) for word in words)
    if len(words) > 1 and not is_a_heading and not word_list("given").isdisjoint(words):
        return True
    titled = rf"\b(?:{any_title(CIVIL - {'ms'})}|enfant|nom) (?:\w+ )?{re.escape(words[0])}\b"
    return len(words[0]) > 2 and bool(re.search(titled, " ".join(folded_words(text))))
