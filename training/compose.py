"""Training scenes: a made-up game each time, with its own weapons, levels, lag and room."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.signal import oaconvolve, resample_poly

import synthesis
from library import SCENE_S, Library
from scene import VOICES, Kind, Scene
from sound import RATE, Random, Sound, gain, log_uniform, repitch, with_pre_echo

# Levels are in decibels against the music's, whether or not it plays.
MUSIC_DB = -26.0


def times(rng: Random, shortest_s: float, longest_s: float, *, first_s: float = 0.1) -> Iterator[float]:
    time_s = first_s + rng.uniform(0, shortest_s)
    while time_s < SCENE_S - 0.3:
        yield time_s
        time_s += rng.uniform(shortest_s, longest_s)


@dataclass
class Weapon:
    sounds: list[Sound]
    decibels: float
    interval_s: float
    automatic: bool
    # What its bullets sound like when they land, if anything.
    hits: list[Sound]
    # A new shot may cut the last one off.
    longest_s: float


class Game:
    """`wild` is the chance of each departure from a tidy mix, in which shots and blasts stand above all else."""

    def __init__(self, library: Library, wild: float) -> None:
        self.library, self.rng, self.wild = library, library.rng, wild
        self.scene = Scene(SCENE_S, with_voices=self.rng.random() < 0.4)
        self.first_s = self.rng.uniform(0.05, 2.5)
        self.shot_db = MUSIC_DB + (self.rng.uniform(-3, 22) if self.departs() else self.rng.uniform(-1, 15))
        self.blast_db = max(MUSIC_DB + 15, self.shot_db + self.rng.uniform(-3, 4) if self.departs() else -99)
        self.quiet_db = self.shot_db if self.departs(0.8) else MUSIC_DB

    def departs(self, share: float = 1.0) -> bool:
        return self.rng.random() < self.wild * share

    def compose(self, combat: bool) -> Scene:
        rng, scene = self.rng, self.scene
        self.add_clutter()
        if combat:
            if rng.random() < 0.93:
                self.add_player_fire()
            self.add_others_fire()
            self.add_blasts()
        if self.departs(0.4):
            self.add_reverb()
        self.add_dialogue()
        self.add_beds()
        scene.assign_voices(int(rng.choice([1, 1, 2, 3, 5])) if self.departs(0.9) else VOICES)
        self.master()
        return scene

    def weapon(self, automatic: bool) -> Weapon:
        rng, library = self.rng, self.library
        sounds = [library.draw("shots")]
        if self.departs(0.7):
            depth = rng.choice([0.03, 0.15])
            sounds += [Sound.of(repitch(sounds[0].samples, 2 ** rng.uniform(-depth, depth))) for _ in range(3)]
        interval_s = log_uniform(rng, 0.05, 1.0) if self.departs() else rng.uniform(0.065, 0.21)
        hits = [library.draw("clutter") for _ in range(rng.integers(1, 4))] if self.departs(0.8) else []
        decibels = self.shot_db + (rng.uniform(-5, 4) if self.departs() else 0)
        return Weapon(
            sounds, decibels, interval_s, automatic, hits, interval_s if automatic and self.departs(0.4) else 9
        )

    def add_player_fire(self) -> None:
        rng, scene = self.rng, self.scene
        weapons = [self.weapon(automatic) for automatic in (True, True, False)]
        lag_s = rng.uniform(0, 0.25) if self.departs(1.3) else rng.uniform(0.005, 0.125)
        lag_s *= rng.random() > 0.12
        jitter_s = rng.choice([0, 0.008, 0.025, 0.033]) if self.departs() or not lag_s else 0.016
        dry_share = rng.uniform(0, 0.3) if self.departs() else 0.2
        changes, pause_s = (0.25, (0.15, 2.0)) if self.departs(1.3) else (1.0, (0.6, 2.8))
        pan = rng.uniform(-0.4, 0.4) if self.departs(0.25) else 0.0
        spread_frames = int(rng.integers(1, 200)) if self.departs(0.2) else 0
        positional = not self.departs(0.25)
        own_lift_db = float(rng.choice([0, 18, rng.uniform(0, 24)])) if self.departs(0.5) else None
        # With no trigger to go by, only a voice on the listener shows whose shots they are.
        has_trigger = not self.departs(0.1)
        kind = Kind.SHOT if has_trigger or (own_lift_db is not None and len(scene.voices)) else Kind.UNCLEAR

        weapon, down_s = weapons[rng.integers(3)], self.first_s + rng.uniform(0, 2)
        while down_s < SCENE_S - 1:
            if rng.random() < changes:
                weapon = weapons[rng.integers(3)]
            held_s = rng.uniform(0.3, 1.2) if weapon.automatic else rng.uniform(0.08, 0.4)
            if self.departs(0.6):
                held_s = log_uniform(rng, 0.05, 15 if weapon.automatic else 2)
            if has_trigger:
                scene.pulls.append((down_s, down_s + held_s))
            shots = np.arange(0, held_s, weapon.interval_s) if weapon.automatic else np.zeros(1)
            if rng.random() < dry_share:
                shots = shots[:0]
            elif self.departs(0.25):
                shots = shots[: rng.integers(len(shots)) + 1]
            elif self.departs(0.15):
                shots = shots + rng.uniform(0, 0.5) * held_s
                shots = shots[shots < held_s]
            elif self.departs(0.5):
                reload_s = rng.uniform(0, held_s)
                shots = shots[(shots <= reload_s) | (shots > reload_s + rng.uniform(0.4, 2))]
            hit_db, hit_s, hit_pan = rng.uniform(-20, -2), log_uniform(rng, 0.003, 0.2), rng.normal(0, 0.25)
            for time_s in down_s + lag_s + shots + rng.uniform(0, jitter_s, len(shots)):
                sound, decibels = weapon.sounds[rng.integers(len(weapon.sounds))], weapon.decibels + rng.uniform(-1, 1)
                scene.play(sound, time_s, decibels, kind, pan, positional, weapon.longest_s, own_lift_db, spread_frames)
                if weapon.hits and rng.random() < 0.8:
                    hit = weapon.hits[rng.integers(len(weapon.hits))]
                    landed_s = time_s + hit_s + rng.uniform(0, 0.02)
                    scene.play(hit, landed_s, decibels + hit_db, Kind.IMPACT, float(np.clip(hit_pan, -1, 1)))
            down_s += held_s + rng.uniform(*pause_s)

    def add_others_fire(self) -> None:
        rng = self.rng
        for time_s in times(rng, 0.2, 1.5, first_s=self.first_s):
            sound, decibels, pan = (
                self.library.draw("shots"),
                self.quiet_db + rng.uniform(-19, -7.5),
                rng.uniform(-1, 1),
            )
            for shot in range(rng.integers(2, 8) if self.departs(0.2) else 1):
                self.scene.play(sound, time_s + shot * 0.11, decibels, Kind.IMPACT, pan)

    def add_blasts(self) -> None:
        rng = self.rng
        centred, positional = self.departs(0.2), not self.departs(0.15)
        for time_s in times(rng, *((0.6, 8) if self.departs() else (2, 5)), first_s=self.first_s):
            if self.scene.is_clear(time_s):
                decibels = self.blast_db + (rng.uniform(-6, 6) if self.departs() else rng.uniform(-3.5, 3.5))
                pan = 0 if centred else rng.uniform(-0.85, 0.85)
                self.scene.play(self.library.draw("blasts"), time_s, decibels, Kind.BLAST, pan, positional)

    def add_clutter(self) -> None:
        rng, library, scene = self.rng, self.library, self.scene
        for time_s in times(rng, 0.3, 1.5, first_s=self.first_s):
            sound = library.draw("steps" if rng.random() < 0.45 else "clutter")
            scene.play(sound, time_s, self.quiet_db + rng.uniform(-19, -5), Kind.IMPACT, rng.uniform(-1, 1))
        if self.departs():
            steps = [library.draw("steps") for _ in range(rng.integers(1, 4))]
            decibels, stride_s = self.shot_db + rng.uniform(-20, -3), rng.uniform(0.25, 0.55)
            for time_s in times(rng, stride_s, stride_s + 0.02, first_s=self.first_s):
                if np.sin(time_s + decibels) > -0.5:
                    scene.play(steps[rng.integers(len(steps))], time_s, decibels + rng.uniform(-2, 2), Kind.IMPACT)
        if self.departs():
            # Pickups, jumps and reloads.
            for time_s in times(rng, 0.8, 5, first_s=self.first_s):
                scene.play(library.draw("clutter"), time_s, self.shot_db + rng.uniform(-14, -1), Kind.IMPACT)

    def add_dialogue(self) -> None:
        rng, in_world = self.rng, self.departs(0.3)
        for time_s in times(rng, *((1, 20) if self.departs() else (2.5, 7)), first_s=self.first_s):
            decibels = MUSIC_DB + (rng.uniform(0, 18) if self.departs() else rng.uniform(5, 13))
            pan = rng.uniform(-0.8, 0.8) if in_world else 0
            self.scene.play(self.library.draw("dialogue"), time_s, decibels, pan=pan, positional=in_world)

    def add_beds(self) -> None:
        rng, mix = self.rng, self.scene.mix
        if rng.random() < 0.75:
            bed = self.library.music()
            fade = int(RATE * (log_uniform(rng, 0.0002, 2) if self.departs(2) else 1))
            bed[:, :fade] *= np.linspace(0, 1, fade, dtype=np.float32)
            bed *= gain(MUSIC_DB + (rng.uniform(-15, 3) if self.departs() else 0))
            start = int(rng.integers(10 * RATE)) if self.departs(0.15) else 0
            mix[:, start:] += bed[:, : bed.shape[1] - start]
        if self.departs(0.7):
            loop = self.library.ambience() * gain(MUSIC_DB + rng.uniform(-28, -3))
            mix[0] += loop
            mix[1] += np.roll(loop, 5000) if rng.random() < 0.5 else loop * float(rng.uniform(0.5, 1.5))

    def add_reverb(self) -> None:
        rng, decay_s = self.rng, log_uniform(self.rng, 0.03, 0.25)
        frames = int(5 * decay_s * RATE)
        rooms = rng.standard_normal((2, frames)) * np.exp(np.arange(frames) / (-decay_s * RATE))
        rooms[:, 1:] += rooms[:, :-1]
        rooms[:, : rng.integers(100, 900)] *= 0.01
        rooms *= gain(rng.uniform(-16, -2)) / np.linalg.norm(rooms[0])
        dry = self.scene.mix.mean(axis=0, keepdims=True)
        self.scene.mix += oaconvolve(dry, rooms.astype(np.float32), axes=1)[:, : self.scene.frames]

    def master(self) -> None:
        """The game's volume and limiter, and what a player or a sound driver may do to the stream."""
        rng, scene = self.rng, self.scene
        if self.departs(0.25):
            # An old game's mixer, at a half or a third of the rate.
            factor = int(rng.integers(2, 4))
            for side in scene.mix:
                side[: -2 * factor] = repitch(resample_poly(side, 1, factor), 1 / factor)[: len(side) - 2 * factor]
        scene.channels *= gain(rng.uniform(-14, 8) if self.departs() else rng.uniform(-12, 0))
        if self.departs(0.5):
            np.clip(scene.mix, -1, 1, out=scene.mix)
        else:
            np.tanh(scene.mix, out=scene.mix)
        if self.departs(0.08):
            scene.mix[:] = np.round(scene.mix * 128) / 128
        if self.departs(0.3):
            scene.mix[:] = scene.mix.mean(axis=0)
        if self.departs(0.15):
            change_s = rng.uniform(3, 20)
            scene.channels[:, int(change_s * RATE) :] *= gain(rng.uniform(-30, 10))
            scene.events = [replace(e, kind=Kind.UNCLEAR) if 0 < e.time_s - change_s < 1 else e for e in scene.events]
        if self.departs(0.2):
            for time_s in times(rng, 1, 9):
                start, frames = int(time_s * RATE), int(log_uniform(rng, 1, 3 * RATE))
                scene.mix[:, start : start + frames] += rng.uniform(-0.6, 0.6)
        if self.departs(0.2):
            # The game falls behind its sound card.
            for time_s in times(rng, 0.5, 6):
                scene.channels[:, int(time_s * RATE) : int((time_s + log_uniform(rng, 0.002, 0.06)) * RATE)] = 0
        if rng.random() < 0.1:
            scene.channels *= gain(rng.uniform(-25, 0))
            scene.mix[:] = np.round(scene.mix * 32768) / 32768


def lone_blasts(library: Library) -> Scene:
    """Blasts as the first thing that is heard, in silence or over a quiet bed."""
    rng = library.rng
    scene, decibels = Scene(4, with_voices=rng.random() < 0.2), rng.triangular(-45, -13, -6)
    is_lossy, is_plain = rng.random(2) < (0.25, 0.35)
    scene.importance = 2.5 if is_plain else 1
    for time_s in np.arange(rng.uniform(0.05, 3), scene.seconds, rng.uniform(1, 3)):
        pan = rng.uniform(-1, 1) * rng.integers(2)
        sound = Sound.of(synthesis.roar(rng)) if is_plain else library.draw("blasts")
        sound = with_pre_echo(rng, sound) if is_lossy else sound
        scene.play(sound, time_s, decibels + rng.uniform(-2, 2), Kind.BLAST, pan)
    bed = rng.random()
    if bed < 0.15:
        scene.mix += library.ambience()[: scene.frames] * gain(decibels - rng.uniform(12, 50))
    elif bed < 0.3:
        scene.mix += library.music()[0, : scene.frames] * gain(decibels - rng.uniform(13, 22))
    scene.assign_voices(VOICES)
    return scene


def lone_clutter(library: Library) -> Scene:
    """Clicks, steps and words as the first things that are heard, as in a menu or an empty level."""
    rng = library.rng
    # As loud as any blast, or loudness alone would pass for one.
    scene, decibels = Scene(6, with_voices=rng.random() < 0.2), rng.triangular(-45, -13, -6)
    scene.importance = 0.6
    only = library.draw(rng.choice(["clutter", "steps"])) if rng.random() < 0.4 else None
    for time_s in np.cumsum(rng.exponential(rng.uniform(0.3, 2), 12)):
        part = rng.choice(["clutter", "clutter", "steps", "dialogue"]) if only is None else "clutter"
        kind, pan = Kind.NOTHING if part == "dialogue" else Kind.IMPACT, rng.uniform(-1, 1) * (rng.random() < 0.3)
        scene.play(only or library.draw(part), time_s, decibels + rng.uniform(-6, 0), kind, pan, rng.random() < 0.5)
    if rng.random() < 0.3:
        scene.mix += library.ambience()[: scene.frames] * gain(decibels - rng.uniform(5, 40))
    scene.assign_voices(VOICES)
    return scene
