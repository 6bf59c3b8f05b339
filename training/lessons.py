"""What the network learns from: the detector's looks at fresh scenes, each with what it should have said."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from torch.utils.data import IterableDataset, get_worker_info

import shooting_range
import tones
from arena import Arena
from bridge import Bridge
from compose import Game, lone_blasts, lone_clutter
from library import Library
from network import Network
from scene import Kind, Scene

OLDEST_S = 0.048
# A blast that is slow to build is better felt late than not at all.
WORTH_FEELING_S = {Kind.IMPACT: 0.024, Kind.UNCLEAR: 0.11, Kind.BLAST: 0.11, Kind.SHOT: OLDEST_S}
SCENES_A_LESSON = 20
# The columns of a look's answers.
KIND, WEIGHT, ROOT_AGE, BRIGHTNESS, LENGTH = range(5)

# Features and answers, a row for each look.
Lesson = tuple[torch.Tensor, torch.Tensor]


def new_scene(library: Library) -> Scene:
    rng = library.rng
    combat = rng.random() < 0.75
    composers: list[tuple[float, Callable[[], Scene]]] = [
        (0.17, lambda: tones.compose(rng)),
        (0.16, lambda: lone_blasts(library)),
        (0.1, lambda: lone_clutter(library)),
        (0.16, lambda: shooting_range.compose(library)),
        (0.08, lambda: Arena(library).compose(combat)),
        (0.33, lambda: Game(library, wild=float(rng.choice([0.02, 0.02, 0.2, 0.2, 0.5]))).compose(combat)),
    ]
    return composers[rng.choice(len(composers), p=[share for share, _ in composers])][1]()


def right_answers(scene: Scene, rows: NDArray[np.void]) -> NDArray[np.float32]:
    """At each look: the sound that has just begun and has had no pulse yet, if there is one."""
    looks_s = rows["frame"] / scene.rate
    pulses_s = np.append(looks_s[rows["pulsed"] == 1], np.inf)
    answers = np.zeros((len(rows), 5), np.float32)
    # A pulse where nothing at all is happening annoys more than one amid a fight.
    answers[:, WEIGHT] = 1.0 if any(event.kind in (Kind.SHOT, Kind.BLAST) for event in scene.events) else 2.5
    order = [Kind.IMPACT, Kind.UNCLEAR, Kind.SHOT, Kind.BLAST]
    for event in sorted(scene.events, key=lambda event: order.index(event.kind)):
        end_s = event.time_s + WORTH_FEELING_S[event.kind]
        end_s = min(end_s, pulses_s[pulses_s.searchsorted(event.time_s)])
        span = slice(*looks_s.searchsorted([event.time_s, end_s], "right"))
        answers[span] = event.kind % Kind.UNCLEAR, event.kind != Kind.UNCLEAR, 0, event.brightness, event.length
        answers[span, ROOT_AGE] = np.sqrt(np.minimum((looks_s[span] - event.time_s) / OLDEST_S, 1))
    answers[:, WEIGHT] *= scene.importance
    return answers


def telling_looks(rng: np.random.Generator, rows: NDArray[np.void], answers: NDArray[np.float32]) -> Lesson:
    """Looks that the network already gets right are thinned out, and weigh more to make up for it."""
    odds = np.exp(rows["log_odds"].clip(-30, 30))
    felt = odds[:, :2].sum(axis=1) / (1 + odds.sum(axis=1))
    chance = np.minimum(0.04 + 8 * felt + np.array([0, 1, 1, 0.06])[answers[:, KIND].astype(int)], 1)
    kept = np.flatnonzero((rng.random(len(rows)) < chance) & (answers[:, WEIGHT] > 0))
    answers[:, WEIGHT] /= chance
    return torch.from_numpy(rows["features"][kept]).half(), torch.from_numpy(answers[kept])


class Lessons(IterableDataset[Lesson]):
    """Endless. The detector remembers its own pulses, so it plays each lesson with `player` as that is at the time."""

    def __init__(self, seed: int, bridge: Bridge, player: Network) -> None:
        self.seed, self.bridge, self.player = seed, bridge, player
        self.library = Library(np.random.default_rng(seed))

    def __iter__(self) -> Iterator[Lesson]:
        worker = get_worker_info()
        rng = self.library.rng = np.random.default_rng([self.seed, worker.id if worker else 0])
        while True:
            weights, looks = self.player.pack(rng.normal(-0.4, 0.4), screened=False), []
            for _ in range(SCENES_A_LESSON):
                scene = new_scene(self.library)
                rows = self.bridge.hear(scene, weights)
                looks.append(telling_looks(rng, rows, right_answers(scene, rows)))
            features, answers = zip(*looks, strict=True)
            yield torch.cat(features), torch.cat(answers)
