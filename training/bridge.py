"""Runs the real detector, built from bridge/, over a scene."""

import ctypes
import json
import subprocess
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from scene import OWN_VOICE, Scene

ROOT = Path(__file__).resolve().parent.parent
MOST_ROWS = 16_000


def build(package: str, suffix: str) -> str:
    """Builds a package of the workspace for release, and returns the path of its file that ends in `suffix`."""
    command = ["cargo", "build", "--release", "-p", package, "--message-format=json-render-diagnostics"]
    lines = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    return str([name for line in lines for name in json.loads(line).get("filenames", []) if name.endswith(suffix)][-1])


class Bridge:
    def __init__(self) -> None:
        self.library = ctypes.CDLL(build("padfeel-training-bridge", "bridge.so"))
        self.library.hear.restype = ctypes.c_size_t
        self.widths = list((ctypes.c_size_t * 5).in_dll(self.library, "LAYER_WIDTHS"))
        row = [("frame", "u4"), ("pulsed", "u4"), ("log_odds", "f4", 3), ("features", "f4", self.widths[0])]
        self.rows = np.zeros(MOST_ROWS, np.dtype(row))

    def hear(self, scene: Scene, weights: bytes) -> NDArray[np.void]:
        """A row for each run of the network. The next call overwrites them."""
        trigger = np.zeros(scene.frames, np.bool_)
        for down_s, up_s in scene.pulls:
            trigger[int(down_s * scene.rate) : int(up_s * scene.rate)] = True
        fields = [scene.rate, scene.frames, len(scene.voices), scene.has_own_voice << OWN_VOICE]
        described = (ctypes.c_size_t * 6)(*fields, scene.channels.ctypes.data, trigger.ctypes.data)
        rows = ctypes.c_void_p(self.rows.ctypes.data)
        return self.rows[: self.library.hear(described, weights, rows, ctypes.c_size_t(MOST_ROWS))]
