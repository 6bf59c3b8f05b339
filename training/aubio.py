"""The peer: aubio's onset detector, with one threshold while the player fires and another while not."""

import ctypes
import itertools
from pathlib import Path

import numpy as np
import soundfile

from takes import Score

METHODS = ("hfc", "specflux", "complex")
THRESHOLDS = (0.1, 0.3, 0.6, 1, 2, 4, 8)
HOP_FRAMES = 256
FIRE_WINDOW_S = 0.15


class Vector(ctypes.Structure):
    _fields_ = (("length", ctypes.c_uint), ("data", ctypes.c_void_p))


def onsets_s(mono: np.ndarray, rate: int, method: str, threshold: float) -> list[float]:
    """When aubio reported each onset, not the earlier time that it assigns to it."""
    aubio = ctypes.CDLL("libaubio.so.5")
    aubio.new_aubio_onset.restype = ctypes.c_void_p
    detector = ctypes.c_void_p(aubio.new_aubio_onset(method.encode(), 2 * HOP_FRAMES, HOP_FRAMES, rate))
    aubio.aubio_onset_set_threshold(detector, ctypes.c_float(threshold))
    found, first = ctypes.c_float(), mono.ctypes.data
    block, result = Vector(HOP_FRAMES, None), Vector(1, ctypes.addressof(found))
    times_s = []
    for start in range(0, len(mono) - HOP_FRAMES, HOP_FRAMES):
        block.data = first + mono.itemsize * start
        aubio.aubio_onset_do(detector, ctypes.byref(block), ctypes.byref(result))
        # It takes the start of any sound for an onset.
        if found.value and start > rate // 2:
            times_s.append((start + HOP_FRAMES) / rate)
    aubio.del_aubio_onset(detector)
    return times_s


def best_score(folders: list[Path]) -> Score:
    """With whichever settings suit these very scenes best."""
    scores = {settings: Score() for settings in itertools.product(METHODS, THRESHOLDS, THRESHOLDS)}
    for folder in folders:
        mix, rate = soundfile.read(folder / "mix.wav", dtype="float32")
        pulls = [tuple(map(float, row.split(","))) for row in (folder / "trigger.csv").read_text().splitlines()[1:]]
        mono = mix.mean(axis=1)
        idle, firing = {}, {}
        for key in itertools.product(METHODS, THRESHOLDS):
            times_s = set(onsets_s(mono, rate, *key))
            firing[key] = {t for t in times_s if any(down <= t < up + FIRE_WINDOW_S for down, up in pulls)}
            idle[key] = times_s - firing[key]
        for (method, when_idle, when_firing), score in scores.items():
            score.add(folder, idle[method, when_idle] | firing[method, when_firing])
    return max(scores.values(), key=Score.f1)
