import random

import pytest

from paravent.errors import ConfigurationError
from paravent.store.maintenance.backup import back_up
from paravent.store.maintenance.restore import restore
from tests.store.model import Model, observe, perform

SUBJECTS = ["p1", "p2", "p3"]
REPLAYED = ("erase", "erase document", "readmit")


@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.soak) for seed in range(2, 8))])
def test_the_store_agrees_with_a_plain_model(settings, store, tmp_path, seed):
    choices, model = random.Random(seed), Model()
    backups, dead, done = {}, [], set()  # Each backup, as it would be restored now.
    for step in range(70):
        roll = choices.random()
        if roll < 0.15:
            back_up(store, path := tmp_path / f"backup-{step}")
            backups[path] = model
        elif roll < 0.3 and backups:
            restore(settings, path := choices.choice(list(backups))).close()
            model = backups[path]
            done.add("restore")
        elif roll < 0.33 and dead:
            with pytest.raises(ConfigurationError):
                restore(settings, choices.choice(dead))
        else:
            operation = model.choose(choices, SUBJECTS)
            perform(store, *operation)
            model = model.after(*operation)
            done.add(operation[0])
            if operation[0] in REPLAYED:
                backups = {path: saved.after(*operation) for path, saved in backups.items()}
            elif operation[0] == "rotate":
                dead, backups = [*dead, *backups], {}
        assert observe(store, SUBJECTS) == model, f"step {step}"
    assert done >= {"put", "erase", "restore"}
