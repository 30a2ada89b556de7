import pytest
import torch

from paravent.detect.tagger import load_tagger
from paravent.detect.tagger.packed_lstm import packed


@pytest.mark.parametrize(("batch", "length"), [(1, 1), (1, 70), (3, 9), (8, 320)])
def test_a_packed_lstm_gives_what_pytorchs_gives(batch, length):
    torch.manual_seed(0)
    lstm = torch.nn.LSTM(160, 128, bidirectional=True, batch_first=True)
    words = torch.randn(batch, length, 160)
    with torch.inference_mode():
        assert torch.allclose(packed(lstm)(words)[0], lstm(words)[0], atol=1e-5)


def test_the_tagger_remembers_common_words_and_no_identifier():
    tagger, text = load_tagger(), "Vu avec Rose Kerbrat, née en 1951 à Blois, tél. 0639983176, pour une toux."
    first = tagger.tag(text)
    assert {"avec", "pour", "à"} <= tagger._remembered.keys()
    assert not {"Rose", "Kerbrat", "1951", "Blois", "0639983176"} & tagger._remembered.keys()
    assert first and [span[:3] for span in tagger.tag(text)] == [span[:3] for span in first]
