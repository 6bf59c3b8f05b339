"""Fetch Debian packages and unpack their audio, once."""

import os
import struct
import subprocess
import tarfile
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import soundfile

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "padfeel" / "sounds"
AUDIO = (".wav", ".ogg")


def unpack(package: str) -> Path:
    """The folder that holds the package's sounds as WAV and Ogg files."""
    target = CACHE / package
    if not (target / ".done").exists():
        download(package, target)
        convert(target)
    return target


def download(package: str, target: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["apt-get", "download", "-qq", package], cwd=scratch, check=True)
        command = ["dpkg-deb", "--fsys-tarfile", str(next(Path(scratch).glob("*.deb")))]
        with (
            subprocess.Popen(command, stdout=subprocess.PIPE) as deb,
            tarfile.open(fileobj=deb.stdout, mode="r|") as tar,
        ):
            for member in tar:
                if member.isfile() and member.name.lower().endswith((*AUDIO, ".pk3", ".wad", ".wv")):
                    tar.extract(member, target, filter="data")


def convert(target: Path) -> None:
    for path in [path for path in target.rglob("*") if path.is_file()]:
        if path.suffix == ".pk3":
            with zipfile.ZipFile(path) as pack:
                pack.extractall(path.with_suffix(".audio"), [n for n in pack.namelist() if n.lower().endswith(AUDIO)])
        elif path.suffix == ".wad":
            extract_doom_sounds(path)
        elif path.suffix == ".wv":
            subprocess.run(
                ["ffmpeg", "-nostdin", "-v", "error", "-y", "-i", path, path.with_suffix(".wav")], check=True
            )
        else:
            continue
        path.unlink()
    (target / ".done").touch()


def extract_doom_sounds(wad: Path) -> None:
    """A sound is a lump named DS..., holding a format, a rate, a length and unsigned bytes."""
    data = wad.read_bytes()
    count, directory = struct.unpack_from("<ii", data, 4)
    for start, size, name in struct.iter_unpack("<ii8s", data[directory : directory + 16 * count]):
        if name.startswith(b"DS") and size > 64:
            rate = struct.unpack_from("<H", data, start + 2)[0]
            samples = np.frombuffer(data, np.uint8, size - 8, start + 8) / 128 - 1
            soundfile.write(wad.with_name(name.rstrip(b"\0").decode().lower() + ".wav"), samples, rate)
