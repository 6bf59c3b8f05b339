"""Scenes on disk, as `padfeel analyze` reads them, and how pulses are scored against their right answers."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import soundfile

from scene import Kind, Scene

# A pulse this soon after an event is a hit. Any other is false, unless a blast is still dying away.
EARLIEST_S, LATEST_S = -0.002, 0.050
BLAST_BODY_S = 0.5


def write(scene: Scene, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, channels in (("mix.wav", scene.mix), ("voices.wav", scene.voices)):
        if len(channels):
            soundfile.write(folder / name, channels.T, scene.rate, "PCM_16")
    rows = "".join(f"{down_s:.4f},{up_s:.4f}\n" for down_s, up_s in scene.pulls)
    (folder / "trigger.csv").write_text("down_s,up_s\n" + rows)
    felt = [
        (round(e.time_s, 4), e.kind.name.lower()) for e in sorted(scene.events) if e.kind in (Kind.SHOT, Kind.BLAST)
    ]
    (folder / "truth.json").write_text(json.dumps({"seconds": scene.seconds, "felt": felt}))


@dataclass
class Score:
    events: dict[str, int] = field(default_factory=lambda: {"shot": 0, "blast": 0})
    hits: dict[str, int] = field(default_factory=lambda: {"shot": 0, "blast": 0})
    delays_ms: list[float] = field(default_factory=list)
    false: int = 0
    calm_false: int = 0
    calm_s: float = 0

    def add(self, folder: Path, pulses_s: Iterable[float]) -> None:
        truth, unused = json.loads((folder / "truth.json").read_text()), sorted(pulses_s)
        for onset_s, kind in truth["felt"]:
            self.events[kind] += 1
            if (hit := next((t for t in unused if EARLIEST_S <= t - onset_s <= LATEST_S), None)) is not None:
                unused.remove(hit)
                self.hits[kind] += 1
                self.delays_ms.append(1000 * (hit - onset_s))
        blasts_s = [onset_s for onset_s, kind in truth["felt"] if kind == "blast"]
        false = sum(not any(0 <= t - onset_s <= BLAST_BODY_S for onset_s in blasts_s) for t in unused)
        self.false += false
        if not truth["felt"]:
            self.calm_false += false
            self.calm_s += truth["seconds"]

    def f1(self) -> float:
        hits = len(self.delays_ms)
        return 2 * hits / (sum(self.events.values()) + hits + self.false)

    HEADINGS = ("F1", "Precision", "Shots felt", "Blasts felt", "False a calm minute", "Median delay")

    def cells(self) -> list[str]:
        hits = len(self.delays_ms)
        return [
            f"{self.f1():.3f}",
            f"{hits / max(hits + self.false, 1):.3f}",
            *(f"{self.hits[kind]} of {self.events[kind]}" for kind in self.events),
            f"{60 * self.calm_false / self.calm_s:.1f}" if self.calm_s else "",
            f"{np.median(self.delays_ms):.1f} ms" if hits else "",
        ]
