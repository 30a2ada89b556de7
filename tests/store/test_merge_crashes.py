"""kill -9 at every step of a merge."""

import itertools
from contextlib import closing

from paravent.services.context import open_context
from paravent.services.subjects.merge import merge_subjects
from paravent.settings import Settings
from paravent.subject import Subject
from tests.store.helpers import document, texts
from tests.store.processes import killed_at


def merge(arm, settings, duplicate, kept):
    context = open_context(settings)
    arm()
    merge_subjects(context, duplicate, into=kept, reason="doublon")


def test_a_kill_at_any_step_leaves_the_merge_done_or_not_begun(tmp_path):
    settings, outcomes = Settings(data=tmp_path / "data"), []
    for step in itertools.count():
        ids = f"duplicate-{step}", f"kept-{step}"
        with closing(open_context(settings)) as context:
            for id in ids:
                context.store.enrol(Subject(id)).put(document(id, "Toux.", metadata={}), "v1")
        killed = killed_at(step, merge, settings, *ids)
        with closing(open_context(settings)) as context:
            found = [set(texts(context.store.record(id))) for id in ids]
        assert found in ([{id} for id in ids], [set(ids)] * 2), f"step {step}"
        outcomes.append(found[0] == set(ids))
        if not killed:
            break
    assert step >= 5
    assert outcomes == sorted(outcomes) and outcomes[-1] and not outcomes[0]
