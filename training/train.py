"""Train the default detector, and write its weights into the source tree.

Each round, the real detector hears fresh scenes with the newest weights, and the network is fitted to what it should
have said at each look. A GPU does the fitting if there is one.
"""

import argparse
import copy
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import nn
from torch.utils.data import DataLoader

from bridge import ROOT, Bridge
from lessons import KIND, OLDEST_S, ROOT_AGE, WEIGHT, Lesson, Lessons
from network import Network
from scene import Kind

WEIGHTS = ROOT / "crates/padfeel-haptics/src/detect/learnt/weights.bin"
FRESH_S, LATE_S = 0.006, 0.032
# The screen is to let through every look that is this likely to be felt, and losing one costs this much more.
WORTH_A_LOOK, LOST_LOOK_COST = 0.4, 10.0
# For each lesson of a round.
BATCH_ROWS, REPLAY_ROWS = 512, 2_500_000
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


class Replay:
    """The newest looks."""

    def __init__(self, rows: int, width: int) -> None:
        self.features = torch.empty(rows, width, dtype=torch.half, device=DEVICE)
        self.answers = torch.empty(rows, 5, device=DEVICE)
        self.count = 0

    def add(self, lesson: Lesson) -> None:
        features, answers = lesson
        places = (self.count + torch.arange(len(features), device=DEVICE)) % len(self.features)
        self.features[places], self.answers[places] = features.to(DEVICE), answers.to(DEVICE)
        self.count += len(features)

    def batch(self, rows: int) -> Lesson:
        places = torch.randint(min(self.count, len(self.features)), (rows,), device=DEVICE)
        return self.features.index_select(0, places).float(), self.answers.index_select(0, places)


def loss_of(outputs: torch.Tensor, promise: torch.Tensor, answers: torch.Tensor) -> torch.Tensor:
    kinds = answers[:, KIND].long()
    log_chances = nn.functional.pad(outputs[:, :3], (1, 0)).log_softmax(1)
    # Telling an impact from nothing matters far less than telling both from what is to be felt.
    felt = (kinds == Kind.SHOT) | (kinds == Kind.BLAST)
    exact = log_chances.gather(1, kinds[:, None])[:, 0]
    unfelt = torch.logaddexp(log_chances[:, Kind.NOTHING], log_chances[:, Kind.IMPACT])
    choice = -torch.where(felt, exact, 0.92 * unfelt + 0.08 * exact) * answers[:, WEIGHT]
    age, brightness, length = (outputs[:, 3:6] - answers[:, ROOT_AGE:]).square().unbind(1)
    character = (3 * age + brightness + 0.5 * length) * (kinds != Kind.NOTHING)
    age_s = answers[:, ROOT_AGE] ** 2 * OLDEST_S
    stages = torch.stack([(age_s > LATE_S) & (answers[:, ROOT_AGE] < 1), age_s < FRESH_S], 1).float()
    timing = nn.functional.binary_cross_entropy_with_logits(outputs[:, 6:8], stages, reduction="none").sum(1) * felt
    softplus, is_worth_a_look = nn.functional.softplus, unfelt.exp() < 1 - WORTH_A_LOOK
    screening = torch.where(is_worth_a_look, LOST_LOOK_COST * softplus(-promise), softplus(promise))
    return (choice + character + 0.2 * timing + 0.03 * screening * answers[:, WEIGHT]).mean()


def repeat(step: Callable[[], None], times: int) -> None:
    """On a GPU, a step's kernels take less time to run than to launch, so they are recorded and replayed."""
    step()
    if DEVICE.type == "cuda":
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            step()
        step = graph.replay
    for _ in range(times - 1):
        step()


def train(seed: int, rounds: int, steps: int, workers: int, rate: float, start: Path | None, out: Path) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    bridge, lessons_a_round = Bridge(), max(workers, 1)
    network = Network(bridge.widths)
    if start:
        network.unpack(start.read_bytes())
    # A running mean of the network, which plays the lessons and is what is kept.
    average = copy.deepcopy(network).share_memory()
    lessons = iter(DataLoader(Lessons(seed, bridge, average), batch_size=None, num_workers=workers))
    network, replay = network.to(DEVICE), Replay(REPLAY_ROWS * lessons_a_round, bridge.widths[0])
    hidden = network.hidden_weights()
    others = [parameter for parameter in network.parameters() if all(parameter is not weight for weight in hidden)]
    optimisers = [
        torch.optim.Muon(hidden, rate, weight_decay=0.03, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, rate, weight_decay=0.01, fused=True, capturable=DEVICE.type == "cuda"),
    ]
    total_loss, began = torch.zeros((), device=DEVICE), time.monotonic()

    def step() -> None:
        features, answers = replay.batch(BATCH_ROWS * lessons_a_round)
        with torch.autocast(DEVICE.type, torch.bfloat16, cache_enabled=False):
            outputs, promise = network(features)
        loss = loss_of(outputs, promise, answers)
        loss.backward()
        for optimiser in optimisers:
            optimiser.step()
        network.zero_grad()
        total_loss.add_(loss.detach())

    for done in range(rounds):
        for _ in range(lessons_a_round):
            replay.add(next(lessons))
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min((done + 1) / 15, 1, 1.3 * (1 - done / rounds) + 0.005)
        total_loss.zero_()
        repeat(step, steps)
        for slow, fast in zip(average.parameters(), network.parameters(), strict=True):
            slow.data.lerp_(fast.data.cpu(), max(0.05, 4 / (done + 4)))
        if (done + 1) % 50 == 0 or done + 1 == rounds:
            out.write_bytes(average.pack())
            loss, seconds = total_loss.item() / steps, time.monotonic() - began
            print(f"round {done + 1}: loss {loss:.4f}, {replay.count} rows, {seconds:.0f} s", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=6000)
    parser.add_argument("--steps", type=int, default=40, help="of fitting, in each round")
    parser.add_argument("--workers", type=int, default=0, help="processes that each play a lesson a round")
    parser.add_argument("--rate", type=float, default=1.5e-3, help="the highest learning rate")
    parser.add_argument("--start", type=Path, help="weights to go on from")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    train(**vars(parser.parse_args()))
