"""The use cases on subjects, as `Gateway.subjects` offers them."""

from collections.abc import Sequence
from datetime import date

from paravent.services.context import Context
from paravent.services.subjects.care_teams import EmergencyAccess, change_units, open_emergency
from paravent.services.subjects.correct import correct_subject
from paravent.services.subjects.find import PAGE, SubjectPage, find_subjects
from paravent.services.subjects.move import Moved, move_document
from paravent.services.subjects.restrict import restrict_subject
from paravent.services.subjects.show import SubjectFile, show_subject
from paravent.subject import Subject


class Subjects:
    """Follows a record through its life. A change needs "erase"; "find" is enough to find and show."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def find(self, query: str, *, offset: int = 0, limit: int = PAGE) -> SubjectPage:
        """Finds subjects by an identifier, or by a name, a birth date or both."""
        return find_subjects(self._context, query, offset=offset, limit=limit)

    def show(
        self, subject: Subject | str, *, reidentify: bool = False, reason: str | None = None
    ) -> SubjectFile:
        """Gives a subject's identity and documents. `reidentify` adds real days and file names."""
        return show_subject(self._context, subject, reidentify=reidentify, reason=reason)

    def correct(
        self,
        subject: Subject | str,
        reason: str,
        *,
        given_name: str | None = None,
        family_name: str | None = None,
        birth_date: date | None = None,
        birth_name: str | None = None,
        add: Sequence[str] = (),
        remove: Sequence[str] = (),
    ) -> Subject:
        """Corrects the traits that are given, and adds or removes identifiers."""
        return correct_subject(
            self._context,
            subject,
            reason,
            given_name=given_name,
            family_name=family_name,
            birth_date=birth_date,
            birth_name=birth_name,
            add=add,
            remove=remove,
        )

    def restrict(self, subject: Subject | str, reason: str, *, lift: bool = False) -> None:
        """Stops a record from being searched or sent (art. 18, 21) or, with `lift`, allows that again."""
        restrict_subject(self._context, subject, reason, lift=lift)

    def move(self, subject: Subject | str, document: str, *, to: Subject | str, reason: str) -> Moved:
        """Files a misfiled document, given its id or source, under its true subject."""
        return move_document(self._context, subject, document, to=to, reason=reason)

    def units(
        self, subject: Subject | str, reason: str, *, add: Sequence[str] = (), remove: Sequence[str] = ()
    ) -> Subject:
        """Adds the subject to units, or removes them from units."""
        return change_units(self._context, subject, reason, add=add, remove=remove)

    def emergency(self, subject: Subject | str, reason: str) -> EmergencyAccess:
        """Lets the caller read a record outside their units for a while. It needs "emergency"."""
        return open_emergency(self._context, subject, reason)
