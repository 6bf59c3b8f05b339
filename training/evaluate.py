"""Build the evaluation scenes, once, and print how padfeel, its classic detector and aubio do on them."""

import argparse
import json
import shutil
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

import aubio
import bridge
import packages
import recorded
import staged
from takes import Score

SCENES = packages.CACHE.with_name("scenes")
BUILDERS: dict[str, Callable[[Path], None]] = {
    "held-out": partial(staged.build, "held_out"),
    "held-out-quiet": partial(staged.build, "held_out", volume_db=-20),
    "held-out-sustained": partial(staged.build, "held_out", sustained=True),
    "held-out-11khz": partial(staged.build, "held_out", rate=11_025),
    "held-out-44khz": partial(staged.build, "held_out", rate=44_100),
    "familiar": partial(staged.build, "familiar"),
    "openarena": recorded.build,
}


def scenes_of(name: str) -> Path:
    folder, unfinished = SCENES / name, SCENES / "unfinished"
    if not folder.exists():
        shutil.rmtree(unfinished, ignore_errors=True)
        BUILDERS[name](unfinished)
        unfinished.rename(folder)
    return folder


def padfeel_score(program: str, folders: list[Path], options: list[str], with_voices: bool) -> Score:
    score = Score()
    for folder in folders:
        command = [program, "analyze", "mix.wav", "--trigger", "trigger.csv", "--json", *options]
        command += ["--voices", "voices.wav"] * with_voices
        report = json.loads(subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout)
        score.add(folder, (pulse["time_s"] for pulse in report["pulses"]))
    return score


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def evaluate(names: list[str]) -> None:
    program = bridge.build("padfeel", "/padfeel")
    roots = [scenes_of(name) for name in names]
    headings = ("Scenes", "Input", "Detector", *Score.HEADINGS)
    print_row(*headings)
    print_row(*["---"] * len(headings))
    for group in sorted({truth.parent.parent for root in roots for truth in root.rglob("truth.json")}):
        folders, title = sorted(group.iterdir()), ", ".join(group.relative_to(SCENES).parts)
        for heard in ("mix", "voices"):
            if (folders[0] / f"{heard}.wav").exists():
                for detector, options in (("padfeel", []), ("classic", ["--detector", "classic"])):
                    print_row(
                        title, heard, detector, *padfeel_score(program, folders, options, heard == "voices").cells()
                    )
            if heard == "mix":
                print_row(title, heard, "aubio", *aubio.best_score(folders).cells())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", nargs="+", choices=BUILDERS, default=list(BUILDERS))
    evaluate(parser.parse_args().scenes)
