"""Random lives of records, through every door: no passage reaches another person, and erasure leaves none."""

import random
import re
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import date
from pathlib import Path

import pytest
from langchain_core.documents import Document

from paravent import Gateway, ParaventError, Subject
from paravent.cause import Cause
from paravent.connectors.document import SourceDocument
from paravent.langchain import ParaventVectorStore
from paravent.services import back_up, restore
from tests.server.serving import serving
from tests.services.family import DPO

BORN = date(1981, 4, 2)
# By the drug that marks their passages: twins, and a namesake of one of them.
PEOPLE = {
    "apixaban": Subject("410001", "Claire", "Vasseur", BORN),
    "metformine": Subject("410002", "Odile", "Vasseur", BORN),
    "amoxicilline": Subject("410003", "Odile", "Vasseur", date(1950, 9, 17)),
}


def second_id(person):
    return person.id.replace("41", "42", 1)


class Clinic:
    def __init__(self, seed, gateway, server, command):
        self.random, self.gateway, self.server, self.command = random.Random(seed), gateway, server, command
        self.written, self.backups, self.erased = 0, [], set()
        for drug, person in PEOPLE.items():
            gateway.ingest([self.note(drug)], replace(person, identifiers=[f"9{person.id}^^^LABO"]))
            gateway.ingest([self.note(drug)], replace(person, id=second_id(person)))
        self.back_up(None, None)

    def note(self, drug):
        self.written += 1
        return Document(f"Elle prend {drug}, {self.written} mg.", id=f"note-{self.written}")

    def any_id(self, person):
        return self.random.choice([person.id, second_id(person), f"9{person.id}^^^LABO"])

    def ingest(self, drug, person):
        note, door = self.note(drug), self.random.randrange(5)
        # Now and then the id is mistyped into someone else's.
        owner = self.random.choice([person, *PEOPLE.values()]) if self.random.random() < 0.6 else person
        subject = replace(person, id=self.any_id(owner))
        if door == 0:
            self.gateway.ingest([note], subject)
        elif door == 1:
            ParaventVectorStore(self.gateway, subject).add_documents([note])
        elif door == 2:
            fields = asdict(subject) | {"birth_date": str(subject.birth_date)}
            reply = self.server.api("documents", subject=fields, documents=[{"text": note.page_content}])
            assert reply.status_code < 500
        elif door == 3:
            Path(f"{note.id}.txt").write_text(note.page_content)
            traits = ["--given-name", subject.given_name, "--family-name", subject.family_name]
            self.run(
                "ingest",
                f"{note.id}.txt",
                "--subject",
                subject.id,
                *traits,
                "--birth-date",
                subject.birth_date,
            )
        else:
            before = {held.id for held in self.gateway.review.pending()}
            self.gateway.ingest(
                [SourceDocument(page_content=note.page_content, needs_review=Cause("no_subject", "Whose?"))]
            )
            [held] = {held.id for held in self.gateway.review.pending()} - before
            self.gateway.review.release(held, subject=subject)

    def merge(self, _drug, person):
        duplicate, kept = self.any_id(self.random.choice([person, *PEOPLE.values()])), self.any_id(person)
        if self.random.random() < 0.5:
            assert (
                self.server.api("subjects/merge", subject=duplicate, into=kept, reason="doublon").status_code
                < 500
            )
        else:
            self.run("subject", "merge", duplicate, "--into", kept, "--reason", "doublon")

    def misfile_then_move(self, drug, person):
        wrong, note = self.random.choice([one for one in PEOPLE.values() if one != person]), self.note(drug)
        self.gateway.subjects.show(person.id)
        self.gateway.ingest([note], wrong.id)
        self.back_up(drug, person)
        self.run("subject", "move", wrong.id, "--document", note.id, "--to", person.id, "--reason", "erreur")

    def erase(self, drug, person):
        self.gateway.merge(second_id(person), into=person.id, reason="doublon")
        self.gateway.erase(self.any_id(person), "art. 17")
        self.erased.add(drug)

    def back_up(self, _drug, _person):
        self.backups.append(Path(f"backup-{len(self.backups)}"))
        back_up(self.gateway._context, self.backups[-1])

    def restore(self, _drug, _person):
        restore(self.gateway._context.settings, DPO, self.random.choice(self.backups))

    def run(self, *arguments):
        ran = self.command(*arguments)
        assert ran.status != 2 and "Unexpected" not in ran.err, ran.err

    def check(self):
        def drugs(passages):
            return {re.search(r"prend (\w+)", passage.page_content)[1] for passage in passages}

        assert drugs(self.gateway.search("traitement", cohort=True, k=100)).isdisjoint(self.erased)
        for drug, person in PEOPLE.items():
            if drug in self.erased:
                with pytest.raises(ParaventError, match="erased"):
                    self.gateway.search("traitement", self.any_id(person))
            else:
                for id in (person.id, second_id(person)):
                    assert drugs(self.gateway.search("traitement", id, k=100)) == {drug}


@pytest.mark.parametrize(
    ("seed", "steps"), [(1, 25), *(pytest.param(seed, 150, marks=pytest.mark.soak) for seed in range(2, 6))]
)
def test_no_passage_reaches_another_person_and_an_erasure_leaves_none(seed, steps, paravent, tmp_path):
    with serving(tmp_path / "data") as server, Gateway.open(tmp_path / "data", caller=DPO) as gateway:
        clinic = Clinic(seed, gateway, server, paravent)
        usual = [*[clinic.ingest] * 4, clinic.merge, clinic.misfile_then_move, clinic.back_up, clinic.restore]
        for step in range(steps):
            drug, person = clinic.random.choice(list(PEOPLE.items()))
            action = clinic.erase if step in (steps * 2 // 3, steps - 3) else clinic.random.choice(usual)
            with suppress(ParaventError):  # A refusal is always safe.
                (clinic.restore if step == steps - 1 else action)(drug, person)
            clinic.check()
        assert clinic.erased
