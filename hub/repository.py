"""The files of a Hub repository, chosen from a folder by an allow-list."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import HSANError


@dataclass(frozen=True)
class Repository:
    kind: str
    repo_type: str
    files: Mapping[str, Path | bytes]
    """By their paths in the repository."""
    left_out: Sequence[str] = ()
    sdk: str | None = None
    """A Space's: static or gradio."""

    def sizes(self) -> dict[str, int]:
        return {
            name: len(content) if isinstance(content, bytes) else content.stat().st_size
            for name, content in sorted(self.files.items())
        }


def select(folder: Path, patterns: Iterable[str], prefix: str = "") -> dict[str, Path]:
    """The files that match, by `prefix` and their paths in `folder`. None may be reached through a link."""
    root, files = folder.resolve(), {}
    for pattern in patterns:
        for path in sorted(root.glob(pattern)):
            name = path.relative_to(root).as_posix()
            if path.resolve() != path:
                raise HSANError(f"{folder / name} is behind a link, which could lead anywhere: copy the file")
            if path.is_file() and not path.name.startswith("."):
                files[prefix + name] = path
    return files


def left_out(folder: Path, chosen: Iterable[str], prefix: str = "") -> list[str]:
    """What else the folder holds. A subfolder from which nothing was chosen is named as a whole."""
    chosen, others = set(chosen), []
    for path in sorted(folder.iterdir()):
        name = prefix + path.name
        if any(other.startswith(f"{name}/") for other in chosen):
            others += left_out(path, chosen, f"{name}/")
        elif name not in chosen:
            others.append(f"{name}/" if path.is_dir() else name)
    return others
