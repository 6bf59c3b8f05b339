"""Evaluation scenes: games' sounds, unaltered, mixed at 48 kHz by one plain recipe."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.signal import resample_poly

import library
import takes
from scene import VOICES, Kind, Scene
from sound import Random, Sound, gain, log_uniform

RATE = 48_000
SECONDS = 30
SCENES = 32
MUSIC_DB = -26.0


class Stage:
    def __init__(self, split: str, sustained: bool) -> None:
        files = library.find(split)
        self.add_fire = self.add_sustained_fire if sustained else self.add_player_fire
        self.music = files["music"]
        self.sounds: dict[str, list[Sound]] = {}
        for part in ("shots", "blasts", "clutter", "dialogue"):
            decoded = (library.decode(path, 6, rate=RATE) for path in files[part][:: len(files[part]) // 100 + 1])
            sounds = [Sound.of(samples, rate=RATE) for samples in decoded if len(samples)]
            self.sounds[part] = [sound for sound in sounds if sound.sudden or part in ("clutter", "dialogue")]

    def pick(self, rng: Random, part: str) -> Sound:
        return self.sounds[part][rng.integers(len(self.sounds[part]))]

    def compose(self, rng: Random, combat: bool, with_music: bool) -> Scene:
        scene = Scene(SECONDS, with_voices=True, rate=RATE)
        if with_music:
            track = library.decode(self.music[rng.integers(len(self.music))], 120, stereo=True, rate=RATE)
            start = rng.integers(max(track.shape[1] - scene.frames, 1))
            bed = np.stack([np.resize(side[start:], scene.frames) for side in track])
            scene.mix += bed * np.minimum(np.arange(scene.frames) / RATE, 1) * gain(MUSIC_DB) / bed.std()
        for time_s in times(rng, 3, 7):
            scene.play(self.pick(rng, "dialogue"), time_s, MUSIC_DB + rng.uniform(6, 12), positional=False)
        for time_s in times(rng, 0.3, 1.5):
            scene.play(self.pick(rng, "clutter"), time_s, rng.uniform(-44, -32), pan=rng.uniform(-1, 1))
        if combat:
            self.add_fire(rng, scene)
            for time_s in times(rng, 0.2, 1.5):
                scene.play(self.pick(rng, "shots"), time_s, rng.uniform(-44, -34), pan=rng.uniform(-1, 1))
            for time_s in filter(scene.is_clear, times(rng, 2, 5)):
                scene.play(self.pick(rng, "blasts"), time_s, rng.uniform(-14, -8), Kind.BLAST, rng.uniform(-0.8, 0.8))
        scene.assign_voices(VOICES)
        np.tanh(scene.channels * gain(rng.uniform(-12, 0)), out=scene.channels)
        return scene

    def add_player_fire(self, rng: Random, scene: Scene) -> None:
        """Bursts and single shots from three weapons; one pull in five fires nothing."""
        decibels, lag_s = rng.uniform(MUSIC_DB, MUSIC_DB + 14), rng.uniform(0.01, 0.12)
        weapons = [(self.pick(rng, "shots"), rng.uniform(0.07, 0.2), automatic) for automatic in (True, True, False)]
        for down_s in times(rng, 1.8, 3.5):
            sound, interval_s, automatic = weapons[rng.integers(len(weapons))]
            held_s = rng.uniform(0.3, 1.2) if automatic else rng.uniform(0.08, 0.4)
            scene.pulls.append((down_s, down_s + held_s))
            if rng.random() >= 0.2:
                for shot_s in np.arange(0, held_s, interval_s if automatic else held_s):
                    time_s = down_s + shot_s + lag_s + rng.uniform(0, 0.016)
                    scene.play(sound, time_s, decibels + rng.uniform(-1, 1), Kind.SHOT)

    def add_sustained_fire(self, rng: Random, scene: Scene) -> None:
        """One weapon of 1 to 20 shots a second, heard up to 250 ms late, with the trigger held for seconds on end."""
        sound, interval_s = self.pick(rng, "shots"), log_uniform(rng, 0.05, 1)
        decibels, lag_s, down_s = rng.uniform(MUSIC_DB, MUSIC_DB + 14), rng.uniform(0.01, 0.25), rng.uniform(0, 2)
        while down_s < SECONDS - 3:
            up_s = min(down_s + rng.uniform(3, 20), SECONDS - 1)
            scene.pulls.append((down_s, up_s))
            for shot_s in np.arange(down_s, up_s, interval_s):
                scene.play(sound, shot_s + lag_s + rng.uniform(0, 0.016), decibels + rng.uniform(-1, 1), Kind.SHOT)
            down_s = up_s + rng.uniform(1, 3)


def times(rng: Random, shortest_s: float, longest_s: float) -> Iterator[float]:
    time_s = 1.5 + rng.uniform(0, shortest_s)
    while time_s < SECONDS - 2.5:
        yield time_s
        time_s += rng.uniform(shortest_s, longest_s)


def build(split: str, out: Path, volume_db: float = 0.0, rate: int = RATE, sustained: bool = False) -> None:
    """One scene in four has no combat, and one in five no music. At another rate, only the mix is kept."""
    stage = Stage(split, sustained)
    for index in range(SCENES):
        scene = stage.compose(np.random.default_rng(index), combat=index % 4 != 3, with_music=index % 5 != 4)
        scene.channels *= gain(volume_db)
        if rate != RATE:
            scene.mix, scene.voices, scene.rate = resample_poly(scene.mix, rate, RATE, axis=1), scene.voices[:0], rate
        takes.write(scene, out / f"{index:02}")
