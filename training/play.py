"""Play OpenArena by script and keep what it sounded like. Runs inside rigs/with-openarena.sh.

usage: play.py OUT_DIR SEED SECONDS
"""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

RATE = 48_000
FRAME_BYTES = 4
CALM_SHARE = 0.3
# Machine gun, shotgun, grenades, rockets, rail gun, plasma: the key, and whether it is automatic.
WEAPONS = [("2", True), ("2", True), ("3", False), ("4", False), ("5", False), ("7", False), ("8", True)]


def xdotool(*words: object) -> float:
    subprocess.run(["xdotool", *map(str, words)], check=True)
    return time.time()


def wander(rng: random.Random, seconds: float) -> None:
    xdotool("mousemove_relative", "--", rng.randint(-700, 700), 0, rng.choice(["keydown"] * 3 + ["keyup"]), "w")
    if rng.random() < 0.4:
        xdotool("keydown", "space", "sleep", 0.05, "keyup", "space")
    time.sleep(seconds)


def fight(rng: random.Random) -> list[tuple[float, float]]:
    key, automatic = rng.choice(WEAPONS)
    xdotool("key", "F6", key)
    wander(rng, 0.8)
    pulls = []
    for _ in range(rng.randint(1, 3)):
        down = xdotool("keydown", "Control_L")
        time.sleep(rng.uniform(0.25, 1.3) if automatic else rng.uniform(0.08, 0.4))
        pulls.append((down, xdotool("keyup", "Control_L")))
        wander(rng, rng.uniform(0.5, 1.5))
    return pulls


def main(out: Path, seed: int, seconds: float) -> None:
    rng = random.Random(seed)
    out.mkdir(parents=True, exist_ok=True)
    xdotool("key", "F7", "F8", "F9")
    raw = out / "mix.raw"
    with raw.open("wb") as sink:
        command = ["parec", "-d", "speakers.monitor", "--format=s16le", f"--rate={RATE}", "--latency-msec=5"]
        recorder = subprocess.Popen(command, stdout=sink)
    time.sleep(0.5)

    # Sound is never written early, so the earliest estimate of when it began is the best.
    began = time.time()
    pulls: list[tuple[float, float]] = []
    while (elapsed := time.time() - began) < seconds:
        if elapsed < CALM_SHARE * seconds:
            wander(rng, rng.uniform(0.4, 1.2))
        else:
            pulls += fight(rng)
        size = raw.stat().st_size
        began = min(began, time.time() - size / FRAME_BYTES / RATE)
    recorder.terminate()
    recorder.wait()
    shutil.copy(os.environ["GAME_LOG"], out / "game.log")
    (out / "play.json").write_text(json.dumps({"began": began, "pulls": pulls}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3]))
