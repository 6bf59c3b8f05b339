"""A stretch of game sound with its right answers."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from sound import RATE, Samples, Sound, gain

VOICES = 8
OWN_VOICE = VOICES - 1


class Kind(IntEnum):
    """In the order of the network's outputs, after NOTHING."""

    NOTHING = 0
    SHOT = 1
    BLAST = 2
    IMPACT = 3
    # Either answer will do.
    UNCLEAR = 4


@dataclass(frozen=True, order=True)
class Event:
    time_s: float
    kind: Kind
    brightness: float
    length: float


class Scene:
    def __init__(self, seconds: float, with_voices: bool, rate: int = RATE) -> None:
        self.seconds, self.rate, self.frames = seconds, rate, int(seconds * rate)
        self.channels = np.zeros((2 + VOICES * with_voices, self.frames), np.float32)
        self.mix, self.voices = self.channels[:2], self.channels[2:]
        self.has_own_voice = False
        # How much a mistake in this scene costs in training.
        self.importance = 1.0
        self.pulls: list[tuple[float, float]] = []
        self.events: list[Event] = []
        self.positional: list[tuple[int, Samples]] = []

    def play(
        self,
        sound: Sound,
        time_s: float,
        decibels: float,
        kind: Kind = Kind.NOTHING,
        pan: float = 0.0,
        positional: bool = True,
        longest_s: float = 10.0,
        own_lift_db: float | None = None,
        spread_frames: int = 0,
    ) -> None:
        """Places the sound's onset at `time_s`. With `own_lift_db`, its voice sits on the listener."""
        start = int(time_s * self.rate) - sound.onset
        if not 0 <= start < self.frames - self.rate // 10:
            return
        samples = sound.samples[: min(self.frames - start - spread_frames, int(longest_s * self.rate))] * gain(decibels)
        for side, delay, energy in zip(self.mix, (0, spread_frames), (1 - pan, 1 + pan), strict=True):
            side[start + delay : start + delay + len(samples)] += (
                samples if energy >= 1 else samples * float(energy**0.5)
            )
        if kind != Kind.NOTHING:
            self.events.append(Event(time_s, kind, sound.brightness, sound.length))
        if len(self.voices) and own_lift_db is not None:
            self.has_own_voice = True
            self.voices[OWN_VOICE, start : start + len(samples)] += samples * gain(-own_lift_db)
        elif len(self.voices) and positional:
            self.positional.append((start, samples))

    def assign_voices(self, count: int) -> None:
        """Streams each positional sound through whichever of `count` voices is free first."""
        free_at = np.zeros(min(count, VOICES - self.has_own_voice))
        for start, samples in sorted(self.positional, key=lambda item: item[0]):
            voice = np.argmin(free_at)
            self.voices[voice, start : start + len(samples)] += samples
            free_at[voice] = start + len(samples)

    def skip(self, seconds: float) -> None:
        """Cuts the start off. What begins just before the cut may pass for new."""
        frames = int(seconds * self.rate)
        self.seconds, self.frames = self.seconds - seconds, self.frames - frames
        self.channels = np.ascontiguousarray(self.channels[:, frames:])
        self.mix, self.voices = self.channels[:2], self.channels[2:]
        self.pulls = [(max(down_s - seconds, 0), up_s - seconds) for down_s, up_s in self.pulls if up_s > seconds]
        moved = (replace(event, time_s=event.time_s - seconds) for event in self.events)
        self.events = [e if e.time_s > 0 else replace(e, kind=Kind.UNCLEAR) for e in moved if e.time_s > -0.1]

    def is_clear(self, time_s: float, gap_s: float = 0.06) -> bool:
        """Whether nothing that is to be felt begins near this time."""
        return all(abs(time_s - event.time_s) > gap_s for event in self.events if event.kind in (Kind.SHOT, Kind.BLAST))
