"""The training sounds, and a stock of variations on them that is renewed as training goes."""

import hashlib
import pickle
import re
import tomllib
from collections.abc import Callable
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray
from scipy.signal import resample_poly

import packages
import synthesis
from sound import RATE, Random, Samples, Sound, gain, log_uniform, repitch, vary

MATERIAL = Path(__file__).with_name("material.toml")
PARTS = ("music", "dialogue", "ambience", "shots", "blasts", "clutter")
LONGEST_S = {"music": 100, "dialogue": 5, "ambience": 12, "shots": 2.5, "blasts": 3.5, "clutter": 2}
# So that no one game's hours of speech crowd out the others.
MOST_FROM_A_PACKAGE = 350
SCENE_S = 30


def find(split: str) -> dict[str, list[Path]]:
    """The files of one table of material.toml, by part."""
    material = tomllib.loads(MATERIAL.read_text())[split]
    found: dict[str, list[Path]] = {part: [] for part in PARTS}
    for package in material["packages"]:
        root = packages.unpack(package)
        parts: dict[str, list[Path]] = {part: [] for part in PARTS}
        for path in sorted(
            path for path in root.rglob("*") if path.suffix.lower() in packages.AUDIO and path.is_file()
        ):
            name = str(path.relative_to(root))
            if part := next((part for part in PARTS if part in material and re.search(material[part], name)), None):
                parts[part].append(path)
        for part, paths in parts.items():
            found[part] += paths[:: len(paths) // MOST_FROM_A_PACKAGE + 1]
    return found


def decode(path: Path, longest_s: float, stereo: bool = False, rate: int = RATE) -> Samples:
    """Mono samples, or a row for each side; none if the file is not one that libsndfile reads."""
    try:
        with soundfile.SoundFile(path) as file:
            frames = file.read(int(longest_s * file.samplerate), "float32", always_2d=True)
    except soundfile.LibsndfileError:
        return np.zeros(0, np.float32)
    if not len(frames):
        return np.zeros(0, np.float32)
    samples = frames[:, [0, -1]].T if stereo else frames.mean(axis=1)
    return np.ascontiguousarray(resample_poly(samples - samples.mean(), rate, file.samplerate, axis=-1), np.float32)


def load() -> dict[str, dict[str, Samples]]:
    """Every training sound, by part and then by path."""
    recipe = repr((tomllib.loads(MATERIAL.read_text())["training"], LONGEST_S))
    cache = packages.CACHE / f"decoded-{hashlib.sha256(recipe.encode()).hexdigest()[:12]}.pickle"
    if not cache.exists():
        decoded = {
            part: {
                str(path.relative_to(packages.CACHE)): samples
                for path in paths
                if (samples := decode(path, LONGEST_S[part], part == "music")).size > 500 and samples.std() > 1e-4
            }
            for part, paths in find("training").items()
        }
        cache.write_bytes(pickle.dumps(decoded))
    return dict(pickle.loads(cache.read_bytes()))


class Library:
    """Making a variation costs more than placing it, so each is used several times before it is replaced."""

    STOCK = 300
    REPLACED_SHARE = 0.08

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.by_path = load()
        self.originals = {part: list(sounds.values()) for part, sounds in self.by_path.items()}
        self.originals["steps"] = [
            s for path, s in self.by_path["clutter"].items() if re.search("step|walk|land", path)
        ]
        self.stock: dict[str, list[Sound]] = {}
        self.named_sounds: dict[str, list[Sound]] = {}
        self.makers: dict[str, Callable[[], Samples]] = {
            "shots": self.new_shot,
            "blasts": self.new_blast,
            "clutter": self.new_clutter,
            "steps": lambda: self.varied("steps", 0.6),
            "dialogue": lambda: self.varied("dialogue", 0.35),
        }

    def draw(self, part: str) -> Sound:
        stock = self.stock.setdefault(part, [])
        if len(stock) < self.STOCK or self.rng.random() < self.REPLACED_SHARE:
            while True:
                sound = Sound.of(self.makers[part](), 0.0005 if self.rng.random() < 0.75 else 0.03)
                if (
                    sound.sudden
                    or part not in ("shots", "blasts")
                    or self.rng.random() < {"shots": 0.05, "blasts": 0.25}[part]
                ):
                    break
            stock[:] = [*stock[-self.STOCK :], sound]
            return sound
        return stock[self.rng.integers(len(stock))]

    def named(self, pattern: str) -> list[Sound]:
        """The unaltered sounds whose paths match."""
        if pattern not in self.named_sounds:
            effects = (item for part in PARTS[1:] for item in self.by_path[part].items())
            self.named_sounds[pattern] = [Sound.of(s, 0.2) for path, s in effects if re.search(pattern, path)]
        return self.named_sounds[pattern]

    def original(self, part: str) -> Samples:
        return self.originals[part][self.rng.integers(len(self.originals[part]))]

    def varied(self, part: str, octaves: float) -> Samples:
        return vary(self.rng, self.original(part), octaves)

    def layered(self, first: Samples, second: Samples) -> Samples:
        layers = sorted(
            (Sound.of(layer).samples * gain(self.rng.uniform(-10, 0)) for layer in (first, second)), key=len
        )
        layers[1][: len(layers[0])] += layers[0]
        return layers[1]

    def shortened(self, samples: Samples, decay_s: float) -> Samples:
        samples = Sound.of(samples).samples[: int(7 * decay_s * RATE)]
        return samples * np.exp(np.arange(len(samples), dtype=np.float32) / np.float32(-decay_s * RATE))

    def new_shot(self) -> Samples:
        choice = self.rng.random()
        if choice < 0.5:
            return self.varied("shots", 0.7)
        if choice < 0.62:
            return self.layered(self.varied("shots", 0.7), self.new_shot())
        if choice < 0.74:
            return self.shortened(
                self.varied(self.rng.choice(["shots", "blasts"]), 1), log_uniform(self.rng, 0.03, 0.4)
            )
        return self.varied("clutter", 0.7) if choice < 0.82 else synthesis.shot(self.rng)

    def new_blast(self) -> Samples:
        choice = self.rng.random()
        if choice < 0.55:
            return self.varied("blasts", 0.7)
        if choice < 0.67:
            return self.layered(self.varied("blasts", 0.7), self.varied("shots", 0.7))
        return (
            repitch(self.varied("shots", 0.3), self.rng.uniform(0.4, 0.8))
            if choice < 0.77
            else synthesis.blast(self.rng)
        )

    def new_clutter(self) -> Samples:
        return self.varied("clutter", 0.5) if self.rng.random() < 0.88 else synthesis.clutter(self.rng)

    def music(self, game: str = "") -> Samples:
        """A scene's length of stereo music at 0 dB RMS, from any game or from the one named."""
        rng, frames = self.rng, SCENE_S * RATE
        if rng.random() < 0.1:
            bed = synthesis.music(rng, frames)
        else:
            tracks = [t for path, t in self.by_path["music"].items() if path.startswith(game) and t.size > frames]
            track = tracks[rng.integers(len(tracks))]
            ratio = 2 ** rng.uniform(-0.4, 0.4) if rng.random() < 0.4 else 1
            needed = int(frames * ratio) + 2
            start = rng.integers(max(track.shape[1] - needed, 1))
            sides = [side[start : start + needed] for side in track]
            bed = np.stack([np.resize(side if ratio == 1 else repitch(side, ratio), frames) for side in sides])
        if rng.random() < 0.4:
            bed[:, 1:] -= np.float32(rng.uniform(-0.8, 0.9)) * bed[:, :-1]
        if rng.random() < 0.12:
            bed[:] = (bed[0] + bed[1]) / 2
        bed /= np.sqrt(np.vdot(bed, bed) / bed.size) + np.float32(1e-6)
        return bed

    def ambience(self) -> NDArray[np.float32]:
        """A scene's length of wind, hum or machinery at 0 dB RMS."""
        loop = self.varied("ambience", 0.5)
        return np.resize(loop / loop.std(), SCENE_S * RATE)
