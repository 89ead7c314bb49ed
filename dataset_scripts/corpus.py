"""The description of a corpus: its licence, credit, files and options."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..errors import HSANError

SPLITS = ("train", "validation", "test")
UPSTREAM_SPLITS = {"train": "train", "validation": "dev", "test": "test"}
"""What most corpora call each split."""


@dataclass(frozen=True)
class Licence:
    """The terms of a corpus. Terms that are unstated or unchecked do not permit sharing."""

    name: str
    hub_id: str = "other"
    permits_sharing: bool = False


@dataclass(frozen=True)
class Part:
    """Files that together give rows of one split, as paths under the data folder.

    A part is built when its first file is there; the others are then required. The first may be a glob
    pattern, and each match is built. `when` holds the option values that select the part.
    """

    split: str
    files: tuple[str, ...]
    when: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Corpus:
    """A corpus's credit, terms and files, and the builder that reads them."""

    name: str
    summary: str
    builder: str
    """`module.Class`, under this package."""
    source: str
    credit: str
    licence: Licence
    parts: tuple[Part, ...] = ()
    options: Mapping[str, str | None] = field(default_factory=dict)
    """Each option's default. None selects every part."""
    urls: Mapping[str, str] = field(default_factory=dict)
    """For each folder of a corpus that downloads itself, the address under which its files lie."""
    takes_file: bool = False
    """Whether one file of any name may stand for the data folder. It becomes the train split."""

    def choices(self, option: str) -> list[str]:
        """Return the values of `option`, or nothing if it takes any text."""
        return sorted({part.when[option] for part in self.parts if option in part.when})

    def settings(self, options: Mapping[str, str | None]) -> dict[str, str]:
        """Check `options`, and fill in the defaults."""
        given = {key: value for key, value in options.items() if value is not None}
        for key, value in given.items():
            if key not in self.options:
                raise HSANError(
                    f"{self.name} has no option {key!r}: it takes {', '.join(self.options) or 'none'}"
                )
            if (choices := self.choices(key)) and value not in choices:
                raise HSANError(f"{self.name} has no {key} {value!r}: expected one of {', '.join(choices)}")
        return {key: value for key, value in {**self.options, **given}.items() if value is not None}

    def select(self, settings: Mapping[str, str]) -> list[Part]:
        """Return the parts that `settings` ask for."""
        return [
            part
            for part in self.parts
            if all(settings.get(key, value) == value for key, value in part.when.items())
        ]


def by_name(*corpora: Corpus) -> dict[str, Corpus]:
    return {corpus.name: corpus for corpus in corpora}
