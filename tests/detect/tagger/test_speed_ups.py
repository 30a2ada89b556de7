import numpy as np
import pytest
import torch

from paravent.detect.tagger import load_tagger
from paravent.detect.tagger.folder import BUILTIN
from paravent.detect.tagger.numpy_network import NumpyNetwork
from paravent.detect.tagger.packed_lstm import packed
from paravent.detect.tagger.tokens import tokenise
from paravent.detect.tagger.torch_network import TorchNetwork


@pytest.mark.parametrize(("batch", "length"), [(1, 1), (1, 70), (3, 9), (8, 320)])
def test_a_packed_lstm_gives_what_pytorchs_gives(batch, length):
    torch.manual_seed(0)
    lstm = torch.nn.LSTM(160, 128, bidirectional=True, batch_first=True)
    words = torch.randn(batch, length, 160)
    with torch.inference_mode():
        assert torch.allclose(packed(lstm)(words)[0], lstm(words)[0], atol=1e-5)


def test_words_prepared_in_advance_change_no_result_and_none_is_added_by_reading(monkeypatch):
    tagger, text = (
        load_tagger(),
        "Vu avec Rose Kerbrat, née en 1951 à Blois, tél. 06 39 98 31 76, pour une toux.",
    )
    tagger.tag("mot " * 2000)  # PyTorch takes over.
    prepared, spans = list(tagger._network._common), tagger.tag(text)
    assert {"avec", "à", "06", ","} <= {*prepared} and list(tagger._network._common) == prepared
    monkeypatch.setattr(tagger._network, "_common", {})
    afresh = tagger.tag(text)
    assert spans and [span[:3] for span in afresh] == [span[:3] for span in spans]
    assert [span.score for span in afresh] == pytest.approx([span.score for span in spans], abs=1e-4)


@pytest.mark.parametrize("text", ["\u200b", "Roy", "Mme LE GOFF, née le 3/4/51 à Brest 李,\n\ntousse. " * 40])
def test_numpy_gives_what_pytorch_gives(text):
    words, _, gaps = tokenise(text)
    results = []
    for network in NumpyNetwork(BUILTIN), TorchNetwork(BUILTIN):
        embedded = network.embed(words)
        results.append(network.logits(np.stack([embedded, embedded[::-1]]), np.stack([gaps, gaps[::-1]])))
    assert np.allclose(*results, atol=1e-3)
