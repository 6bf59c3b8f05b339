"""One sound, made ready to be placed in a scene, and the ways in which training varies it."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import fft

Samples = NDArray[np.float32]
Random = np.random.Generator

# The rate at which the detector works.
RATE = 24_000


def gain(decibels: float) -> float:
    return float(10 ** (decibels / 20))


def log_uniform(rng: Random, least: float, most: float) -> float:
    return float(least * (most / least) ** rng.random())


def moving_power(samples: Samples, frames: int) -> NDArray[np.float64]:
    """The mean square of the window that is centred on each sample."""
    sums = np.cumsum(np.pad(samples.astype(np.float64) ** 2, (frames // 2 + 1, frames - frames // 2 - 1)))
    return np.maximum(sums[frames:] - sums[:-frames], 0) / frames


@dataclass(frozen=True)
class Sound:
    """Mono samples whose loudest 50 ms are at 0 dB RMS."""

    samples: Samples
    # The frame at which it is first heard.
    onset: int
    # How loud its file is.
    file_db: float
    # Whether it is within 6 dB of its loudest in its first 30 ms.
    sudden: bool
    # From 0 to 1: its mean pitch from 150 Hz to 5 kHz, and its length from 30 ms to 1 s.
    brightness: float
    length: float

    @staticmethod
    def of(samples: NDArray[np.floating], lead_s: float = 0.0005, rate: int = RATE) -> "Sound":
        size = np.abs(samples)
        onset = int(np.argmax(size >= 0.15 * size.max()))
        start = max(onset - int(lead_s * rate), 0)
        cut, onset = samples[start:].astype(np.float32), onset - start
        loudest = float(np.sqrt(moving_power(cut[: 2 * rate], rate // 20).max())) + 1e-9
        cut /= loudest
        attack = cut[onset : onset + rate // 12]
        sudden = moving_power(attack, rate // 100)[: int(0.03 * rate)].max() >= 0.25

        weights = np.abs(fft.rfft(attack, 2048))[1:] ** 1.5 + 1e-9
        octaves = np.log2(fft.rfftfreq(2048, 1 / rate)[1:] / 150) @ weights / weights.sum()
        energy = np.cumsum(cut[onset:] ** 2)
        length_s = (np.searchsorted(energy, 0.9 * energy[-1]) + 1) / rate
        brightness, length = np.clip([octaves / 5, np.log2(length_s / 0.03) / 5], 0, 1)
        return Sound(cut, onset, 20 * np.log10(loudest), bool(sudden), brightness, length)


def with_pre_echo(rng: Random, sound: Sound) -> Sound:
    """A lossy codec smears a faint copy of an attack into the silence before it."""
    frames = min(int(rng.uniform(0.003, 0.05) * RATE), len(sound.samples))
    smear = sound.samples[:frames][::-1] * np.linspace(0, 1, frames, dtype=np.float32) * gain(rng.uniform(-65, -25))
    return replace(sound, samples=np.concatenate([smear, sound.samples]), onset=sound.onset + frames)


def repitch(samples: Samples, ratio: float) -> Samples:
    places = np.arange(0, len(samples) - 1, ratio)
    before = places.astype(np.intp)
    share = (places - before).astype(np.float32)
    return np.asarray(samples[before] * (1 - share) + samples[before + 1] * share)


def colour(rng: Random, samples: Samples, depth_db: float, tilt_db: float = 0.0) -> Samples:
    """A random smooth equaliser, tilted by `tilt_db` an octave, and now and then as dull as an 11 kHz file."""
    size = fft.next_fast_len(len(samples) + 512, real=True)
    octaves = np.log2(fft.rfftfreq(size, 1 / RATE).astype(np.float32) / 40 + 0.5)
    curve_db = np.interp(octaves, np.arange(9), rng.normal(0, depth_db, 9) + tilt_db * np.arange(9))
    if rng.random() < 0.2:
        curve_db -= 60 * np.clip(2 * (octaves - rng.uniform(6.4, 7.2)), 0, 1)
    response = np.exp(curve_db.astype(np.float32) * np.float32(0.115))
    return np.asarray(fft.irfft(fft.rfft(samples, size) * response, size)[: len(samples)])


def vary(rng: Random, samples: Samples, octaves: float) -> Samples:
    """The same sound as another game might have it."""
    if rng.random() < 0.15:
        return samples
    samples = colour(rng, repitch(samples, 2 ** rng.uniform(-octaves, octaves)), rng.uniform(0, 6), rng.normal(0, 1))
    samples = samples / (np.abs(samples).max() + 1e-9)
    if rng.random() < 0.25:
        samples = np.tanh(samples * log_uniform(rng, 1, 8))
    if rng.random() < 0.1:
        samples = np.round(samples * 100) / 100
    return samples
