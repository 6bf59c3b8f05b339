"""Evaluation scenes from real play: OpenArena, driven by play.py and recorded through PipeWire.

The game's log names each sound that it starts. Matching that sound's file against the recording then gives the
moment at which it was heard, and how near it was.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.signal import butter, correlate, sosfilt

import library
import packages
import takes
from bridge import ROOT
from play import RATE
from scene import Event, Kind, Scene
from sound import Samples, Sound

SECONDS = 60
LOGGED = re.compile(r"^([\d.]+) +\d+ : (sound/\S*(?:machgf|sshotf|grenlf|rocklf|railgf|hyprbf|(rocklx))\w*\.wav)", re.M)
# A sound is heard within this long of being logged, and within the jitter of the usual delay.
LONGEST_DELAY = int(0.3 * RATE)
JITTER = int(0.035 * RATE)
# Against the player's own weapon: a quieter shot is someone else's, and a quieter blast is not nearby.
OWN_SHOT_GAIN, NEARBY_BLAST_GAIN = 0.6, 0.3


@dataclass(frozen=True)
class Match:
    map_name: str
    music_volume: float
    track: str = "OA01"
    opponent: bool = False


MATCHES = [
    Match("oa_dm1", 0),
    Match("oa_dm1", 0.25),
    Match("oa_dm4", 0.6, "OA02"),
    Match("oa_dm3", 0, opponent=True),
    Match("oa_dm2", 0.4, "OA07", opponent=True),
    Match("oa_dm6", 0),
    Match("aggressor", 1, "OA13"),
    Match("oa_dm7", 0.25, "OA06"),
]


def record(match: Match, seed: int, out: Path) -> None:
    binds = f'+bind F6 "give all" +bind F7 god +bind F8 "music music/{match.track}.ogg" +bind F9 "addbot sarge 2"'
    arguments = f"{binds} +set bot_enable {int(match.opponent)} +set s_musicvolume {match.music_volume}"
    script = [sys.executable, str(Path(__file__).with_name("play.py")), str(out), str(seed), str(SECONDS)]
    environment = os.environ | {"GAME_MAP": match.map_name, "GAME_ARGS": arguments}
    subprocess.run([ROOT / "rigs/with-openarena.sh", *script], env=environment, check=True, timeout=4 * SECONDS)


def emphasise(samples: Samples) -> NDArray[np.float64]:
    """Flattens the spectrum, so that a match is sharp in time."""
    return np.asarray(sosfilt(butter(2, 4000, fs=RATE, output="sos"), np.diff(samples, prepend=0)))


@cache
def pattern(name: str) -> tuple[NDArray[np.float64], int]:
    """The start of a sound's file, and the frame at which it is first heard."""
    samples = library.decode(next(packages.unpack("openarena-data").rglob(name)), 1, rate=RATE)
    onset = Sound.of(samples, lead_s=1, rate=RATE).onset
    return emphasise(samples)[: onset + RATE // 8], onset


def label(raw: Path) -> Scene:
    play = json.loads((raw / "play.json").read_text())
    mix = np.fromfile(raw / "mix.raw", np.int16).reshape(-1, 2).T / np.float32(32768)
    scene = Scene(mix.shape[1] / RATE, with_voices=False, rate=RATE)
    scene.mix[:] = mix[:, : scene.frames]
    scene.pulls = [(down - play["began"], up - play["began"]) for down, up in play["pulls"]]

    heard = emphasise(scene.mix.mean(axis=0))
    found = []
    for logged, name, is_blast in LOGGED.findall((raw / "game.log").read_text(errors="replace")):
        start, (shape, onset) = int((float(logged) - play["began"]) * RATE), pattern(name)
        if 0 <= start < scene.frames - LONGEST_DELAY - len(shape):
            gains = correlate(heard[start : start + LONGEST_DELAY + len(shape)], shape, "valid") / (shape @ shape)
            found.append((start + onset, gains, Kind.BLAST if is_blast else Kind.SHOT))
    usual_delay = int(np.median([gains.argmax() for _, gains, _ in found]))
    earliest = max(usual_delay - JITTER, 0)
    found = [(start + earliest, gains[earliest : usual_delay + JITTER], kind) for start, gains, kind in found]
    own_gain = np.percentile([gains.max() for _, gains, kind in found if kind == Kind.SHOT], 70)

    for start, gains, kind in found:
        time_s = float(start + gains.argmax()) / RATE
        fired = any(down < time_s < up + 0.3 for down, up in scene.pulls)
        least_gain = NEARBY_BLAST_GAIN if kind == Kind.BLAST else OWN_SHOT_GAIN if fired else np.inf
        if gains.max() > least_gain * own_gain and scene.is_clear(time_s, 0.03):
            scene.events.append(Event(time_s, kind, 0, 0))
    return scene


def calm_opening(scene: Scene) -> Scene:
    """What was heard before the first pull of the trigger."""
    calm = Scene(scene.pulls[0][0], with_voices=False, rate=RATE)
    calm.mix[:] = scene.mix[:, : calm.frames]
    return calm


def write(match: Match, name: str, raw: Path, out: Path) -> None:
    """Writes the whole match and, if the player was alone, its opening, to count false pulses outside combat."""
    scene, folder = label(raw), out / ("with-music" if match.music_volume else "without-music")
    takes.write(scene, folder / name)
    if not match.opponent:
        takes.write(calm_opening(scene), folder / f"{name}-calm")


def build(out: Path) -> None:
    for seed, match in enumerate(MATCHES):
        with tempfile.TemporaryDirectory() as raw:
            record(match, seed, Path(raw))
            write(match, str(seed), Path(raw), out)
