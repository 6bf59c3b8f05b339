"""Training scenes of one sound, fired again and again over next to nothing, often with the trigger never let go.

That is a bare game with the music off, a player who holds fire, or a test bench.
"""

import numpy as np

import synthesis
from library import SCENE_S, Library
from scene import VOICES, Kind, Scene
from sound import RATE, Samples, Sound, gain, log_uniform, with_pre_echo


def compose(library: Library) -> Scene:
    rng = library.rng
    scene = Scene(rng.choice([4, 4, 8, 8, 15, SCENE_S]), with_voices=rng.random() < 0.25)
    decibels, triggered = rng.uniform(-38, -5), rng.random() < 0.75
    first_s = float(rng.choice([0.0006, rng.uniform(0, 0.3), rng.uniform(0, 2.5), rng.uniform(1, 3)]))
    if triggered:
        down_s = float(rng.choice([0, rng.uniform(0, first_s), max(first_s - rng.uniform(0, 0.2), 0)]))
        scene.pulls.append((down_s, scene.seconds * rng.uniform(0.9, 1.6)))
        choice = rng.random()
        sound = Sound.of(synthesis.bang(rng)) if choice < 0.55 else library.draw("shots" if choice < 0.9 else "blasts")
        kind, interval_s = Kind.SHOT if choice < 0.9 else Kind.BLAST, log_uniform(rng, 0.07 if choice < 0.9 else 0.5, 2)
    else:
        sound = Sound.of(synthesis.bang(rng, heavy=True)) if rng.random() < 0.6 else library.draw("blasts")
        kind, interval_s, decibels = Kind.BLAST, rng.uniform(0.45, 2.5), max(decibels, rng.uniform(-30, -15))
    if triggered and rng.random() < 0.12:
        sound, kind = Sound.of(synthesis.ping(log_uniform(rng, 800, 9000), log_uniform(rng, 50, 200), 0.2)), Kind.SHOT
    if rng.random() < 0.12:
        sound = with_pre_echo(rng, sound)

    times_s = np.arange(first_s, scene.pulls[0][1] if triggered else scene.seconds, interval_s)
    times_s += rng.uniform(0, rng.choice([0, 0, 0.016, 0.4 * interval_s]), len(times_s))
    if rng.random() < 0.55:
        # A reload, or the end of the ammunition.
        pause_s = rng.uniform(-1, scene.seconds)
        times_s = times_s[(times_s < pause_s) | (times_s > pause_s + log_uniform(rng, 0.5, 20))]
    longest_s, pan = interval_s if rng.random() < 0.5 else 9, rng.uniform(-1, 1) * (rng.random() < 0.15)
    positional = rng.random() < 0.7
    for time_s in times_s:
        scene.play(sound, time_s, decibels, kind, pan, positional, longest_s)
    scene.assign_voices(int(rng.choice([1, VOICES])))

    add_bed(library, scene, decibels - (0 if triggered else 8))
    if rng.random() < 0.25:
        # Listening begins in the middle of it all.
        scene.skip(rng.uniform(0, 1))
    np.clip(scene.mix, -1, 1, out=scene.mix)
    return scene


def add_bed(library: Library, scene: Scene, decibels: float) -> None:
    rng = library.rng
    choice = rng.random()
    if choice < 0.27:
        scene.mix += np.resize(chord(library), scene.frames) * gain(decibels - rng.uniform(5, 40))
    elif choice < 0.39:
        scene.mix += rng.standard_normal(scene.frames, np.float32) * gain(decibels - rng.uniform(12, 50))
    elif choice < 0.47:
        scene.mix += library.ambience()[: scene.frames] * gain(decibels - rng.uniform(8, 40))
    elif choice < 0.58:
        scene.mix += library.music()[:, : scene.frames] * gain(decibels - rng.uniform(5, 25))
    elif choice < 0.85:
        # Its drums and plucked notes are much like the plainest shots.
        bars = synthesis.music(rng, scene.frames).mean(axis=0) if choice < 0.7 else synthesis.beat(rng, scene.frames)
        scene.mix += bars * gain(decibels - rng.uniform(3, 20)) / (bars.std() + 1e-6)
        scene.importance = 2


def chord(library: Library) -> Samples:
    """A second of steady tones at 0 dB RMS, which loops without a seam."""
    rng, time = library.rng, synthesis.clock(1)
    pitches_hz = np.round(log_uniform(rng, 50, 700) * 2 ** (rng.integers(0, 16, rng.integers(1, 5)) / 12))
    tones = np.sin(2 * np.pi * np.outer(pitches_hz, time.astype(np.float64))).sum(axis=0)
    return np.asarray(tones[:RATE] / tones.std(), np.float32)
