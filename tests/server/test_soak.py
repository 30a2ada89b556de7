"""32 clients for two minutes, against the command in a process of its own. Run it with -s for the figures."""

import itertools
import random
import re
import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.server.serving import Served, command

CLIENTS, SUBJECTS, SECONDS = 32, 24, 120
DRUGS = ["warfarine", "metformine", "amiodarone", "lithium", "insuline", "morphine"]
NAMES = ["Garnier", "Kerbrat", "Ozanne", "Benali", "Delorme", "Castaing", "Fournier", "Lemoine"]


class Ward:
    """Each subject has a number, written as a dose in all their documents, and shares a name with few."""

    def __init__(self):
        self._numbers = itertools.count(100)
        self.beds = [next(self._numbers) for _ in range(SUBJECTS)]

    def turn_over(self, bed):
        self.beds[bed] = next(self._numbers)


def name(number):
    return NAMES[number % len(NAMES)]


def ingest(server, number, rng):
    text = f"Mme {name(number)} prend {rng.choice(DRUGS)} {number} mg."
    subject = {"id": f"soak-{number}", "family_name": name(number)}
    return server.api("documents", subject=subject, documents=[{"id": str(rng.randrange(6)), "text": text}])


def chat(server, number, rng):
    body = {"messages": [{"role": "user", "content": "Quel traitement ?"}], "stream": rng.random() < 0.5}
    body |= {"subject": f"soak-{number}", "reidentify": True, "reason": "essai"}
    return server.post("/v1/chat/completions", json=body)


def search(server, number, rng):
    return server.api("search", question=rng.choice(DRUGS), subject=f"soak-{number}")


def erase(server, number, _):
    return server.api("erasures", subject=f"soak-{number}", reason="art. 17")


def client(url, key, ward, seed, deadline):
    rng, seen = random.Random(seed), Counter()
    with Served(url, key) as server:
        while time.monotonic() < deadline:
            [act] = rng.choices([search, chat, ingest, erase], [40, 25, 32, 3])
            number = ward.beds[bed := rng.randrange(SUBJECTS)]
            if act is erase:
                ward.turn_over(bed)
            reply = act(server, number, rng)
            seen[act.__name__, reply.status_code] += 1
            assert reply.status_code in (200, 404, 410) and "server_error" not in reply.text, reply.text
            doses = {int(dose) for dose in re.findall(r"(\d+) mg", reply.text)}
            names = {each for each in NAMES if each in reply.text}
            assert doses <= {number} and names <= ({name(number)} if act is chat else set())
            seen.update({("passages", "checked"): len(doses), ("names", "checked"): len(names)})
    return seen


@pytest.mark.soak
@pytest.mark.timeout(900)
def test_mixed_clients_meet_no_error_and_no_other_subject_in_level_memory(tmp_path, llm, monkeypatch):
    llm.replies = ["[PERSONNE_001] poursuit son traitement."]
    monkeypatch.setenv("PARAVENT_LLM_URL", llm.url)
    monkeypatch.setenv("PARAVENT_REQUESTS_PER_MINUTE", "1000000")
    with command(tmp_path) as (process, url, key), ThreadPoolExecutor(CLIENTS) as pool:
        ward, memory = Ward(), []
        with Served(url, key) as server:
            for number in ward.beds:
                ingest(server, number, random.Random(number)).raise_for_status()
        deadline = time.monotonic() + SECONDS
        clients = [pool.submit(client, url, key, ward, seed, deadline) for seed in range(CLIENTS)]
        while time.monotonic() < deadline:
            memory.append(psutil.Process(process.pid).memory_info().rss / 2**20)
            time.sleep(1)
        seen = sum((each.result() for each in clients), Counter())
    size = len(memory) // 4
    quarters = [round(statistics.median(memory[n * size : (n + 1) * size])) for n in range(4)]
    print(f"\n{sorted(seen.items())}\nMiB by quarter: {quarters}")
    assert all(seen[act, 200] for act in ("search", "chat", "ingest", "erase"))
    assert seen["passages", "checked"] and seen["names", "checked"]
    assert quarters[3] - quarters[1] < 50
