"""The network and its screen as training sees them, and the file that network.rs reads."""

import torch
from torch import nn

RUN = 32
WEIGHT_STEPS = 1 << 12
# What 16 bits hold, between layers and in a weight.
LARGEST_VALUE, LARGEST_WEIGHT = 127.0, 7.99


class Network(nn.Module):
    def __init__(self, widths: list[int]) -> None:
        super().__init__()
        shapes = [*zip(widths, widths[1:], strict=False), (RUN, RUN), (RUN, RUN)]
        self.layers = [nn.Linear(*shape) for shape in shapes]
        self.owned = nn.ModuleList(self.layers)

    def forward(self, features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The outputs, and the screen's log-odds that they call for a pulse."""
        first, second, third, last, screen, screen_last = self.layers
        shared = rectify(first(features))
        outputs = last(rectify(third(rectify(second(shared)))))
        return outputs.float(), screen_last(rectify(screen(shared[:, :RUN])))[:, 0].float()

    def hidden_weights(self) -> list[torch.Tensor]:
        return [layer.weight for layer in self.layers[:3]]

    def pack(self, eagerness: float = 0.0, screened: bool = True) -> bytes:
        """`eagerness` is added to the log-odds of a shot and of a blast."""
        tables = [torch.cat([layer.bias.expand(2, -1) / 2, layer.weight.T]).detach().cpu() for layer in self.layers]
        tables[3][:2, :2] += eagerness / 2
        if not screened:
            tables[-1][:2], tables[-1][2:] = 1, 0
        runs = [table.reshape(-1, 2, table.shape[1] // RUN, RUN).permute(2, 0, 3, 1).flatten() for table in tables]
        steps = torch.cat(runs).clamp(-LARGEST_WEIGHT, LARGEST_WEIGHT) * WEIGHT_STEPS
        return steps.round().short().numpy().tobytes()

    def unpack(self, weights: bytes) -> None:
        flat = torch.frombuffer(bytearray(weights), dtype=torch.int16) / WEIGHT_STEPS
        for layer in self.layers:
            size = (layer.in_features + 2) * layer.out_features
            runs, flat = flat[:size].reshape(layer.out_features // RUN, -1, RUN, 2), flat[size:]
            table = runs.permute(1, 3, 0, 2).reshape(-1, layer.out_features)
            layer.bias.data, layer.weight.data = table[:2].sum(0), table[2:].T.contiguous()


def rectify(sums: torch.Tensor) -> torch.Tensor:
    return sums.clamp(0, LARGEST_VALUE)
