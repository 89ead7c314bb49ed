"""Countries and cities, by their names in the Unicode CLDR."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from random import Random
from typing import NamedTuple

from babel import Locale
from babel.core import get_global

from .mentions import Edit, may_be_person

# CLDR regions that are not countries, or whose English or Chinese name is often a person's or a common word.
_AMBIGUOUS = {"001", "ZZ", "AQ", "DM", "GE", "GP", "IL", "JE", "JO", "KE", "LC", "ME", "MF", "MS", "SV", "TD"}
# The CLDR has only the cities of time zones. These are well known, and are not first names like Sofia.
_ZONES = {
    "Africa": "Algiers Cairo Casablanca Johannesburg Khartoum Lagos Mogadishu Nairobi Tripoli",
    "America": "Caracas Chicago Detroit Havana Los_Angeles New_York Toronto Vancouver",
    "Asia": "Baghdad Bangkok Beirut Damascus Dubai Jakarta Jerusalem Kabul Karachi Manila Pyongyang Riyadh "
    "Seoul Shanghai Taipei Tehran Tokyo",
    "Europe": "Amsterdam Athens Berlin Brussels Budapest Copenhagen Dublin Helsinki Istanbul Lisbon London "
    "Madrid Moscow Oslo Paris Prague Stockholm Vienna Warsaw Zurich",
}
_ALSO_NAMES = {"Berlin", "China", "India", "London", "Paris"}
"""Changed only where a text also uses them as a place, as in "in Paris"."""
_AS_PLACE = re.compile(r"\b(?:[Ii]n|near|across|outside|throughout) \Z")


class Place(NamedTuple):
    kind: str
    en: str
    zh: str
    zh_hant: str

    @property
    def names(self) -> tuple[str, ...]:
        return self[1:]


class Places:
    """Moves each place that a document names to another of its kind, which no text names."""

    def __init__(self, document: str, events: Sequence[str], random: Random) -> None:
        by_name, pattern = _gazetteer()
        matches = [match for text in (document, *events) for match in pattern.finditer(text)]
        named = {by_name[match[0]] for match in matches}
        moving = dict.fromkeys(by_name[name] for name in pattern.findall(document))
        unsure = _ALSO_NAMES - {
            match[0]
            for match in matches
            if _AS_PLACE.search(match.string, max(0, match.start() - 12), match.start())
        }
        free = [place for place in dict.fromkeys(by_name.values()) if place not in named and _is_plain(place)]
        random.shuffle(free)
        self._new: dict[str, str] = {}
        for kind in ("country", "city"):
            olds, news = ([place for place in places if place.kind == kind] for places in (moving, free))
            for old, new in zip(olds, news, strict=False):
                # Where both scripts spell a name alike, the simplified replacement comes last and wins.
                pairs = zip(reversed(old.names), reversed(new.names), strict=True)
                self._new |= {name: replacement for name, replacement in pairs if name not in unsure}

    def edits(self, text: str) -> Iterator[Edit]:
        by_name, pattern = _gazetteer()
        for match in pattern.finditer(text):
            new = None if may_be_person(match) else self._new.get(match[0])
            yield Edit(*match.span(), by_name[match[0]].en, new)


def _is_plain(place: Place) -> bool:
    """Whether a name fits any sentence: "Netherlands" would need an article."""
    return place.en.isalpha() and not place.en.endswith("s") and place.en not in _ALSO_NAMES


@cache
def _gazetteer() -> tuple[dict[str, Place], re.Pattern[str]]:
    en, *chinese = locales = [Locale.parse(code) for code in ("en", "zh", "zh_Hant")]
    places = [
        Place("country", *(locale.territories[code] for locale in locales))
        for code in sorted(get_global("territory_zones").keys() & en.territories.keys() - _AMBIGUOUS)
    ] + [
        Place("city", city.replace("_", " "), *(zh.time_zones[f"{region}/{city}"]["city"] for zh in chinese))
        for region, cities in _ZONES.items()
        for city in cities.split()
    ]
    latin, han = (
        "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        for names in ([p.en for p in places], [name for p in places for name in p.names[1:]])
    )
    # Skips a country's name inside another word: 发展中国家, 其中国内, 内蒙古, 印度洋, 马里兰.
    han = rf"(?!(?<=[其展集])中[国國]|(?<=[内內])蒙古)(?:{han})(?![洋兰蘭])"
    pattern = rf"(?<![A-Za-z])(?:{latin})(?![A-Za-z])|{han}"
    return {name: place for place in places for name in place.names}, re.compile(pattern)
