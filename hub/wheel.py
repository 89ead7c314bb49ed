"""Building the package's wheel, from a checkout or from an installed copy."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import HSANError

_BUILD = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
_NOT_SOURCE = shutil.ignore_patterns(
    ".*", "__pycache__", "*.egg-info", "build", "dist", "corpora", "runs", "tests"
)


def build_wheel(package: Path) -> tuple[str, bytes]:
    """The wheel's name and content. It is built offline, in a copy, so that `package` stays untouched."""
    with TemporaryDirectory() as scratch:
        source = Path(scratch, "hsan")
        _copy_source(package, source)
        done = subprocess.run(
            [sys.executable, "-I", "-c", _BUILD], cwd=source, capture_output=True, text=True
        )
        if done.returncode:
            raise HSANError(f"could not build the wheel: {done.stderr.strip().rpartition(chr(10))[2]}")
        [wheel] = source.glob("dist/*.whl")
        return wheel.name, wheel.read_bytes()


def _copy_source(package: Path, target: Path) -> None:
    """setuptools packs every script that lies in the package, so of a checkout only tracked files count."""
    if not (package / ".git").exists():
        shutil.copytree(package, target, ignore=_NOT_SOURCE)
        return
    listed = subprocess.run(["git", "ls-files", "-z"], cwd=package, capture_output=True, text=True)
    if listed.returncode:
        raise HSANError(f"git cannot list the files of {package}: {listed.stderr.strip()}")
    for name in listed.stdout.split("\0"):
        if (package / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(package / name, target / name)
