"""Short training scenes of pure tones, as chip-tune games and test benches make them, heard from a cold start."""

import numpy as np

import synthesis
from scene import VOICES, Kind, Scene
from sound import Random, Sound, gain, log_uniform

# These scenes have few events, and nothing about them is in doubt.
IMPORTANCE = 1.5


def tone(pitch_hz: float, seconds: float, swell_s: float) -> Sound:
    time = synthesis.clock(seconds)
    return Sound.of(np.sin(2 * np.pi * pitch_hz * time) * np.minimum((time + 1e-4) / swell_s, 1), lead_s=0)


def compose(rng: Random) -> Scene:
    scene = Scene(rng.choice([2, 2, 2, 3, 6]), with_voices=rng.random() < 0.7)
    scene.importance = IMPORTANCE
    start_s = float(rng.choice([0.0006, 0.3, rng.uniform(0, 1.2)]))
    (add_thumps if rng.random() < 0.35 else add_pings)(rng, scene, start_s)
    scene.assign_voices(int(rng.choice([1, 1, VOICES])))
    if rng.random() < 0.1:
        scene.mix += rng.uniform(-0.5, 0.5)
    for dropout in rng.integers(scene.frames, size=rng.choice([0, 0, 0, 1, 2])):
        if scene.is_clear(dropout / scene.rate, 0.1):
            scene.mix[:, dropout : dropout + int(rng.choice([rng.uniform(2, 50), rng.uniform(50, 1000)]))] = 0
    if rng.random() < 0.3:
        scene.mix += rng.standard_normal(scene.mix.shape, np.float32) * gain(rng.uniform(-80, -45))
    if rng.random() < 0.5:
        np.clip(scene.mix, -1, 1, out=scene.mix)
    return scene


def add_thumps(rng: Random, scene: Scene, start_s: float) -> None:
    decibels = rng.uniform(-30, -8)
    if rng.random() < 0.7:
        hum = tone(rng.uniform(45, 130), scene.seconds, 1e-4).samples
        bed = Sound.of(np.clip(hum * rng.choice([0.5, log_uniform(rng, 0.5, 100)]), -1, 1), lead_s=1)
        scene.play(bed, (bed.onset + 0.5) / scene.rate, decibels - rng.triangular(8, 12, 24), positional=False)
    thump = Sound.of(synthesis.ping(rng.uniform(42, 75), rng.uniform(15, 35), rng.uniform(0.13, 0.3)), lead_s=0.01)
    positional = rng.random() < 0.3
    for time_s in np.arange(start_s + 0.4, scene.seconds, rng.uniform(0.8, 2)):
        scene.play(thump, time_s, decibels, Kind.BLAST, positional=positional)


def add_pings(rng: Random, scene: Scene, start_s: float) -> None:
    """Pings are the player's if they sound on the listener or follow the trigger."""
    pitch_hz, decibels = log_uniform(rng, 800, 9000) if rng.random() < 0.5 else 6000, rng.uniform(-45, -10)
    ping = Sound.of(synthesis.ping(pitch_hz, log_uniform(rng, 50, 200), 0.2))
    own_lift_db = float(rng.choice([0, 18])) if len(scene.voices) and rng.random() < 0.45 else None
    positional, pan = (
        rng.random() < 0.8,
        0 if own_lift_db is not None or rng.random() < 0.4 else np.clip(rng.normal(0, 1.5), -1, 1),
    )
    interval_s, lag_s = (
        log_uniform(rng, 0.05, 0.15),
        float(rng.choice([0, 0.3, rng.uniform(0, 0.2), rng.uniform(0, 0.5)])),
    )
    if rng.random() < 0.3:
        click = Sound.of(np.append(rng.standard_normal(rng.integers(1, 4)), np.zeros(2000)))
        click_s = float(rng.choice([0.00001, rng.uniform(0, scene.seconds)]))
        scene.play(click, click_s, decibels - rng.uniform(20, 45), pan=pan, own_lift_db=own_lift_db)
    triggered = rng.random() < 0.55
    if not triggered and start_s > 0.5:
        scene.pulls.append((0, rng.uniform(0.01, start_s - 0.4)))
    while start_s < scene.seconds - 0.5:
        count = int(rng.choice([0, 1, 1, 2, 4, 12, 12, 60]))
        end_s = start_s + max(count * interval_s, 0.1)
        if triggered:
            scene.pulls.append((max(start_s - lag_s, 0), end_s - min(lag_s, 0.2) + rng.choice([0, 0, 0.4])))
        kind = Kind.SHOT if triggered or own_lift_db is not None else Kind.IMPACT
        for time_s in start_s + interval_s * np.arange(count):
            scene.play(ping, time_s, decibels, kind, pan, positional, own_lift_db=own_lift_db)
        if count == 0 or rng.random() < 0.35:
            swell_s = rng.uniform(0.3, 1.5) if count == 0 and rng.random() < 0.5 else 1e-4
            seconds = end_s - start_s + rng.uniform(0.5, 2)
            held_kind = Kind.UNCLEAR if kind == Kind.SHOT and count == 0 and swell_s < 0.1 else Kind.NOTHING
            held = tone(pitch_hz, seconds, swell_s)
            scene.play(
                held, start_s, decibels + rng.uniform(-8, 0), held_kind, pan, positional, own_lift_db=own_lift_db
            )
            end_s = start_s + seconds
        start_s = end_s + rng.uniform(0.8, 2)
        triggered &= rng.random() < 0.7
