"""A bidirectional LSTM whose weights are laid out for oneDNN once. PyTorch does it on every call, which is a
third of the time on a short text."""

import torch
from torch import nn

_LSTM = 2  # oneDNN's number for this kind of cell.


def packed(lstm: nn.LSTM) -> nn.Module:
    """Returns a faster LSTM with the same results, for reading only. It takes one layer, batch first."""
    can_pack = torch.backends.mkldnn.is_available() and hasattr(
        torch.ops.mkldnn, "_reorder_mkldnn_rnn_layer_weight"
    )
    return _PackedLstm(lstm) if can_pack else lstm


class _PackedLstm(nn.Module):
    def __init__(self, lstm: nn.LSTM) -> None:
        super().__init__()
        self._size, self._directions = lstm.hidden_size, {}
        for backwards, own in zip((False, True), lstm.all_weights, strict=True):
            inputs, states, *biases = (each.detach() for each in own)
            weights = torch.ops.mkldnn._reorder_mkldnn_rnn_layer_weight(
                inputs, states, self._size, backwards, True, False, [64, 1, lstm.input_size]
            )
            self._directions[backwards] = *weights, *biases

    def forward(self, sequences: torch.Tensor) -> tuple[torch.Tensor]:
        steps, start = sequences.transpose(0, 1).contiguous(), torch.zeros(len(sequences), self._size)
        shape = {"mode": _LSTM, "hidden_size": self._size, "num_layers": 1, "batch_sizes": []}
        flags = {"has_biases": True, "bidirectional": False, "batch_first": False, "train": False}
        outputs = [
            torch.mkldnn_rnn_layer(steps, *weights, start, start, reverse=backwards, **shape, **flags)[0]
            for backwards, weights in self._directions.items()
        ]
        return (torch.cat(outputs, 2).transpose(0, 1),)
