"""Sounds made from nothing, for variety that no set of games has."""

import numpy as np
from scipy.signal import lfilter

from sound import RATE, Random, Samples, colour, gain, log_uniform


def clock(seconds: float) -> Samples:
    return np.arange(int(seconds * RATE), dtype=np.float32) / np.float32(RATE)


def noise(rng: Random, frames: int, tilt_db: float) -> Samples:
    coloured = colour(rng, rng.standard_normal(frames, np.float32), 4, tilt_db)
    return np.asarray(coloured / coloured.std())


def envelope(time: Samples, attack_s: float, hold_s: float, decay_s: float) -> Samples:
    return np.asarray(np.minimum(time / attack_s, 1) * np.exp(-np.minimum(np.maximum(time - hold_s, 0) / decay_s, 30)))


def sweep(rng: Random, time: Samples, start_hz: float, end_hz: float, glide_s: float) -> Samples:
    pitch_hz = end_hz + (start_hz - end_hz) * np.exp(-np.minimum(time / glide_s, 30))
    wave = np.sin(2 * np.pi * np.cumsum(pitch_hz) / RATE)
    return np.asarray(np.tanh(wave * rng.choice([0.5, 2, 10])), np.float32)


def shot(rng: Random) -> Samples:
    """A crack, a thump, a zap and a tail, in any proportions."""
    decay_s = log_uniform(rng, 0.008, 0.2)
    time = clock(min(0.15 + 8 * decay_s, 1.5))
    attack_s = log_uniform(rng, 0.0002, 0.008)
    body = envelope(time, attack_s, log_uniform(rng, 0.001, 0.06), decay_s)
    parts = [
        noise(rng, len(time), rng.uniform(-5, 1)) * body,
        noise(rng, len(time), rng.uniform(-7, -2)) * envelope(time, 0.01, 0, 3 * decay_s) * 0.4,
        sweep(rng, time, rng.uniform(100, 400), rng.uniform(40, 100), 0.02) * envelope(time, attack_s, 0.01, 0.05),
        sweep(rng, time, log_uniform(rng, 400, 6000), log_uniform(rng, 80, 2000), log_uniform(rng, 0.01, 0.3)) * body,
    ]
    return np.asarray(sum(part * gain(rng.uniform(-25, 0)) for part in parts), np.float32)


def bang(rng: Random, heavy: bool = False) -> Samples:
    """The plainest of shots: white noise, a low tone or both, dying away from the first sample."""
    decay_s = log_uniform(rng, 0.05, 0.3) if heavy else log_uniform(rng, 0.004, 0.2)
    time = clock(min(0.1 + 8 * decay_s, 1.5))
    pitch_hz = rng.uniform(45, 120) if heavy or rng.random() < 0.7 else log_uniform(rng, 120, 3000)
    tone = sweep(rng, time, pitch_hz * rng.choice([1, rng.uniform(1, 3)]), pitch_hz, log_uniform(rng, 0.01, 0.2))
    tone *= envelope(time, 1e-5, 0, decay_s) / np.abs(tone).max()
    hiss = rng.standard_normal(len(time), np.float32) / 2 if rng.random() < 0.7 else noise(rng, len(time), -3) / 2
    hiss *= envelope(time, 1e-5, rng.choice([0, 0, 0, decay_s]), decay_s * rng.choice([1, log_uniform(rng, 0.15, 1)]))
    balance_db = rng.choice([rng.uniform(-14, 10), rng.uniform(-14, 10), -60, 60])
    samples = tone + hiss * gain(balance_db)
    return np.asarray(samples if heavy or rng.random() < 0.8 else np.where(time < 2 * decay_s, samples, 0))


def roar(rng: Random) -> Samples:
    """The plainest of blasts: noise, more or less muffled, dying away from the first sample."""
    decay_s, kept = log_uniform(rng, 0.08, 0.6), np.exp(-2 * np.pi * log_uniform(rng, 120, 6000) / RATE)
    time = clock(min(6 * decay_s, 2.5))
    samples = rng.standard_normal(len(time))
    for _ in range(rng.integers(1, 4)):
        samples = lfilter([1 - kept], [1, -kept], samples)
    return np.asarray(samples * envelope(time, 1e-5, 0, decay_s), np.float32)


def blast(rng: Random) -> Samples:
    """Noise that darkens as it dies, with crackle."""
    decay_s = log_uniform(rng, 0.08, 0.7)
    time = clock(min(0.3 + 5 * decay_s, 3))
    attack_s, hold_s = log_uniform(rng, 0.0005, 0.025), log_uniform(rng, 0.01, 0.25)
    bright = noise(rng, len(time), rng.uniform(-5, -1)) * envelope(time, attack_s, hold_s / 2, decay_s / 2)
    dark = noise(rng, len(time), rng.uniform(-10, -4)) * envelope(time, attack_s, hold_s, decay_s)
    crackle = np.exp(np.interp(time, np.linspace(0, 3, 100), rng.normal(0, rng.uniform(0, 0.4), 100)))
    return np.asarray(
        np.tanh((bright * gain(rng.uniform(-20, 3)) + dark) * crackle * log_uniform(rng, 0.2, 2)), np.float32
    )


def ping(pitch_hz: float, decay_per_s: float, seconds: float) -> Samples:
    time = clock(seconds)
    return np.asarray(np.exp(-decay_per_s * time) * np.sin(2 * np.pi * pitch_hz * time), np.float32)


def note(rng: Random, pitch_hz: float, seconds: float) -> Samples:
    time = clock(seconds)
    shape = envelope(time, log_uniform(rng, 0.001, 0.03), 0, log_uniform(rng, 0.05, 2)) * np.minimum(
        time[::-1] * 200, 1
    )
    return np.asarray(sweep(rng, time, pitch_hz, pitch_hz, 1) * shape)


def clutter(rng: Random) -> Samples:
    """A beep, a tick or a scuff."""
    if rng.random() < 0.5:
        return note(rng, log_uniform(rng, 200, 5000), log_uniform(rng, 0.03, 0.5))
    time = clock(0.25)
    shape = envelope(time, log_uniform(rng, 0.0003, 0.02), 0, log_uniform(rng, 0.003, 0.04))
    return np.asarray(noise(rng, len(time), rng.uniform(-5, 3)) * shape)


def drum(rng: Random, kind: int) -> Samples:
    """A kick, a snare or a cymbal."""
    time = clock(0.4)
    shape = envelope(time, 0.0005, 0.005, log_uniform(rng, 0.02, 0.12))
    if kind == 0:
        return np.asarray(sweep(rng, time, rng.uniform(100, 300), rng.uniform(40, 70), 0.02) * shape * 1.5)
    return np.asarray(noise(rng, len(time), (-2, 3)[kind - 1]) * shape * (0.6, 0.2)[kind - 1])


def music(rng: Random, frames: int) -> Samples:
    """Four bars of sequenced drums and notes, repeated, as trackers and MIDI synthesisers play them."""
    step = int(RATE * 15 / rng.uniform(80, 180))
    loop = np.zeros((2, 64 * step + 2 * RATE), np.float32)
    parts = [([drum(rng, kind)], rng.uniform(-0.2, 0.2) * kind) for kind in range(3)]
    for lowest_hz in (45, 130, 260, 400):
        seconds = min(step * int(rng.choice([1, 2, 4, 8])) / RATE, 1.5)
        parts.append(
            ([note(rng, lowest_hz * 2 ** (rng.integers(12) / 12), seconds) for _ in range(3)], rng.normal(0, 0.3))
        )
    for sounds, pan in parts:
        level = gain(rng.uniform(-12, 0)) * np.array([[1 - pan], [1 + pan]], np.float32)
        for beat in np.flatnonzero(np.tile(rng.random(16) < rng.uniform(0.2, 0.7), 4)):
            sound = sounds[rng.integers(len(sounds))]
            loop[:, beat * step : beat * step + len(sound)] += sound * level
    loop[:, : 2 * RATE] += loop[:, 64 * step :]
    return np.tile(loop[:, : 64 * step], frames // (64 * step) + 1)[:, :frames]


def beat(rng: Random, frames: int) -> Samples:
    """The barest of tunes: a plucked note on every beat, over a bass drum."""
    time, harmonics = clock(rng.uniform(0.15, 0.6)), np.arange(1, rng.integers(2, 9))
    kick = ping(rng.uniform(45, 90), rng.uniform(12, 35), 1)[: len(time)] * rng.uniform(0, 2.5)
    decay, lowest_hz = np.exp(-rng.uniform(3, 12) * time), rng.uniform(110, 300)
    pitches_hz = lowest_hz * 2 ** (rng.integers(12, size=rng.integers(1, 9)) / 12)
    notes = (np.sin(2 * np.pi * hertz * np.outer(time, harmonics)) @ (1 / harmonics) for hertz in pitches_hz)
    return np.resize(np.concatenate([note * decay + kick for note in notes]), frames).astype(np.float32)
