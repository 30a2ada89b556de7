import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, strategies as st

from paravent.detect.tagger import load_tagger
from paravent.detect.tagger.folder import BUILTIN, MANIFEST, WEIGHTS
from paravent.errors import ConfigurationError
from paravent.policies.entities import KINDS
from tests.marked import parse

FILLER = "L'auscultation est normale et la tension reste stable sous traitement. "
SIGNED = "Le courrier est signé par le Dr Maëlle Kerbrat. "


@pytest.fixture(scope="module")
def tagger():
    return load_tagger("builtin")


def values(tagger, text):
    return [text[span.start : span.end] for span in tagger.tag(text)]


@pytest.mark.parametrize(
    "sentence",
    [
        "Mme [Horton](PERSON) est traitée pour une maladie de Horton.",
        "Avis pris auprès de [Fatoumata DIAKITÉ](PERSON) et de [J.-L. Le Bihan](PERSON).",
        "patient revu ce matin avec sa fille [nadège](PERSON), pas de fièvre",
        "Il habite [14 bis impasse des Courlis](ADDRESS), [56000](POSTCODE) [Vannes](LOCATION).",
        "Transférée au [CHU de Poitiers](HOSPITAL) le [12.06.2021](DATE).",
        "Ancien [charpentier](PROFESSION) de [94 ans](AGE), de nationalité [portugaise](NATIONALITY).",
        "Mr [Oliver Grantham](PERSON) was discharged on [May 4, 2022](DATE).",
        "Babinski à gauche, Glasgow 14, TA 13/8. Relais par Eliquis 5 mg et Kardégic 75.",
        "EXAMEN CLINIQUE\nPlaquettes 245 000 212 000 198 000\nMutation BRCA2",
        "Mme [PERSONNE_001] a été opérée le [DATE_002 J+14] à [LIEU_001].",
    ],
)
def test_finds_the_marked_spans_and_nothing_else(tagger, policy_with, sentence):
    text, expected = parse(sentence, policy_with(""))
    assert [span[:3] for span in tagger.tag(text)] == [(f.start, f.end, f.entity) for f in expected]


@given(st.text())
def test_any_text_gives_well_formed_spans(tagger, text):
    for span in tagger.tag(text, threshold=0.01):
        assert 0 <= span.start < span.end <= len(text)
        assert span.entity in KINDS
        assert 0.01 <= span.score <= 1


def test_a_lower_threshold_adds_doubtful_spans(tagger):
    text = FILLER + SIGNED

    def covered(threshold):
        return {at for span in tagger.tag(text, threshold) for at in range(span.start, span.end)}

    assert set() < covered(0.5) < covered(1e-7)


def test_a_name_is_found_wherever_the_edge_of_a_window_falls(tagger):
    text = "".join(FILLER * (index % 3) + "Stable. " * (index % 5) + SIGNED for index in range(600))
    assert values(tagger, text) == ["Maëlle Kerbrat"] * 600


@pytest.mark.soak
def test_two_megabytes_are_read_to_the_end(tagger):
    assert values(tagger, (FILLER * 14 + SIGNED) * 2000) == ["Maëlle Kerbrat"] * 2000


def test_threads_get_what_one_caller_gets(tagger):
    tagger.tag(FILLER * 3000)  # PyTorch takes over, and its last digits differ from NumPy's.
    texts = [FILLER * index + SIGNED for index in range(16)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(tagger.tag, texts)) == [tagger.tag(text) for text in texts]


def test_it_is_loaded_once_and_is_small(tagger):
    assert load_tagger("builtin") is tagger
    assert re.fullmatch("[0-9a-f]{12}", tagger.version)
    assert (BUILTIN / WEIGHTS).stat().st_size < 25_000_000


def run_alone(code, **variables):
    code = f"from paravent.detect.tagger import load_tagger\n{code}"
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, env=os.environ | variables
    )


@pytest.mark.usefixtures("tagger")
def test_it_starts_silently_without_the_network_and_takes_pytorch_only_for_much_text():
    result = run_alone(
        "import sys\n"
        "sys.addaudithook(lambda event, _: event[7:] in ('connect', 'getaddrinfo') and sys.exit(9))\n"
        "assert load_tagger().tag('Mme Kerbrat') and not {'torch', 'transformers'} & {*sys.modules}\n"
        "assert len(load_tagger().tag('Vu Mme Kerbrat. ' * 8000)) == 8000 and 'torch' in sys.modules"
    )
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_a_missing_embedder_names_the_remedy(tmp_path):
    result = run_alone("load_tagger()", HF_HUB_CACHE=str(tmp_path), HF_HUB_OFFLINE="1")
    assert re.search("ConfigurationError: .*Connect once", result.stderr)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": 2}, "format"), ({"version": "0"}, "damaged"), ({"subwords": "0"}, "another revision")],
)
def test_a_folder_that_does_not_match_is_refused(tmp_path, change, message):
    shutil.copy(BUILTIN / WEIGHTS, tmp_path)
    (tmp_path / MANIFEST).write_text(json.dumps(json.loads((BUILTIN / MANIFEST).read_text()) | change))
    with pytest.raises(ConfigurationError, match=message):
        load_tagger(tmp_path)


def test_a_folder_without_a_tagger_is_refused(tmp_path):
    with pytest.raises(ConfigurationError, match="paravent train"):
        load_tagger(tmp_path)
