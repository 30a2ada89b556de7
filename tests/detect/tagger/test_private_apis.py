"""The private parts of other libraries that the tagger uses. pyproject.toml bounds their versions."""

import pytest
import torch
from tokenizers import models

from paravent.detect.tagger.packed_lstm import packed


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="this build of PyTorch has no oneDNN")
def test_pytorch_still_packs_the_weights_of_an_lstm():
    # Without the operator, `packed` falls back in silence, and the tagger is a third slower.
    lstm = torch.nn.LSTM(8, 4, bidirectional=True, batch_first=True)
    assert packed(lstm) is not lstm


@pytest.mark.parametrize("model", [models.Unigram, models.BPE])
def test_a_tokenizers_cache_of_words_can_still_be_turned_off(model):
    # Without it, `Encoder` goes on in silence, and an erased name lives on in memory.
    model()._resize_cache(0)
