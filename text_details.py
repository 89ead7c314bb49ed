"""The details of a sentence: its numbers, dates, names and places, in English and Chinese.

Each gets a value that does not depend on its wording, so that "a dozen" meets "12" and 周二 meets "Tuesday".
"""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from typing import Any, Literal

from .errors import HSANError
from .text_languages import HAN, word_set

Kind = Literal["number", "date", "name", "place"]

KINDS: dict[str, Kind] = {
    **dict.fromkeys(("count", "age", "money", "percent", "ordinal"), "number"),
    **dict.fromkeys(("weekday", "month", "day", "year", "time"), "date"),
    "name": "name",
    "place": "place",
}
"""The kind of conflict that each type of detail gives. Only details of one type can conflict."""

CROSSCHECK_NEEDS = "pip install babel cn2an text2num"


@dataclass(frozen=True)
class Detail:
    """Some words of a sentence, and what they mean.

    Attributes:
        value: A number, or for a name or a place, its words in lower case.
        low, high: The numbers that it leaves possible: "about 100" and "at least 12" are ranges.
        unit: What is counted, or the currency, if the sentence says.
    """

    type: str
    start: int
    end: int
    value: float | str
    low: float = 0.0
    high: float = 0.0
    unit: str = ""

    @property
    def kind(self) -> Kind:
        return KINDS[self.type]


def find_details(sentence: str) -> list[Detail]:
    """The details of a sentence, in order. No two overlap."""
    found, taken = [], bytearray(len(sentence))
    for match in _ADDRESS.finditer(sentence):
        taken[match.start() : match.end()] = b"x" * len(match[0])
    finders = [_times, _dates, _numbers, _latin_names]
    if _HAS_HAN.search(sentence):
        finders = [_times, _chinese_dates, _dates, _chinese_names, _numbers, _latin_names]
    for finder in finders:
        for detail in finder(sentence):
            if not any(taken[detail.start : detail.end]):
                taken[detail.start : detail.end] = b"x" * (detail.end - detail.start)
                found.append(detail)
    found.sort(key=lambda detail: detail.start)
    return [_with_person(sentence, found, place) for place in range(len(found))]


def without_details(sentence: str) -> str:
    """The sentence with the type of each number, date and place instead of its words."""
    for detail in reversed(find_details(sentence)):
        if detail.type != "name":
            sentence = f"{sentence[: detail.start]}<{detail.type}>{sentence[detail.end :]}"
    return sentence


def _with_person(sentence: str, details: list[Detail], place: int) -> Detail:
    """An age beside a name has that person's first name as its unit: relatives share their last."""
    age = details[place]
    for name in details[max(0, place - 1) : place + 2] if age.type == "age" else ():
        between = sentence[min(age.end, name.end) : max(age.start, name.start)]
        if name.type == "name" and (_AGE_THEN_NAME if name.start > age.start else _NAME_THEN_AGE).fullmatch(
            between
        ):
            return replace(age, unit=str(name.value).split()[0].title())
    return age


def _library(name: str) -> Any:
    """Import at first use, so that an exported model loads and predicts without these."""
    try:
        return import_module(name)
    except ImportError:
        raise HSANError(f"crosscheck needs more packages: {CROSSCHECK_NEEDS}") from None


def _exact(type: str, span: tuple[int, int], value: float, slack: float = 0) -> Detail:
    return Detail(type, *span, value, value - slack, value + slack)


_ADDRESS = re.compile(r"(?:https?://|www\.|[@#])[!-~]+|\(?\b\d{3}\)?[-. ]{1,2}\d{3}[-.]\d{4}\b|\b9-?1-?1\b")
_HAS_HAN = re.compile(f"[{HAN}]")
_HAN_DIGITS = "零〇一二两兩三四五六七八九十"

# Times and dates

_TIME = re.compile(
    r"(?<![\d:.])(?P<hour>\d\d?)(?:(?:[:.] ?(?P<minute>[0-5]\d))? ?(?:[ap]\.? ?m\b\.?|o['’]clock)"
    r"|[:：](?P<clock>[0-5]\d)(?!\d))",
    re.IGNORECASE,
)
_HAN_TIME = re.compile(
    rf"(?:(?<![\d.])(?=\d)|(?<=[午晨晚上间間]))(?P<hour>\d\d?|[{_HAN_DIGITS}]{{1,3}})[时時点點]"
    rf"(?:(?P<minute>\d\d?|[{_HAN_DIGITS}]{{1,3}})分|(?P<half>半))?"
)
_TIME_SLACK = 30  # in minutes: two times within an hour of each other are the same, roughly told
_NUMERIC_DATE = re.compile(r"(?<!\d)(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
_DAY_AFTER = re.compile(r"\.? (\d\d?(?:st|nd|rd|th)?)\b(?![:,.]\d)")
_DAY_BEFORE = re.compile(r"\b(\d\d?(?:st|nd|rd|th)?) (?:of )?\Z")
_BEFORE_MONTH = re.compile(
    r"\b(?:in|last|next|since|until|early|late|mid|of|from|by|this)[ -]\Z", re.IGNORECASE
)
_YEAR_AFTER = re.compile(r",? (?:19|20)\d\d\b")
_ALSO_WORDS = word_set("may march april june august mar jan")
_HAN_WEEKDAY = re.compile(
    rf"(?:星期|[礼禮]拜|(?<![\d{_HAN_DIGITS}每])[周週])([一二三四五六日天])(?![次度直些样般个年百千万])"
)
_HAN_DATE = re.compile(
    rf"(?<![\d.第{_HAN_DIGITS}])(?:(?P<year>\d{{4}}|[{_HAN_DIGITS}]{{4}}) ?年"
    rf"|(?P<month>\d\d?|[{_HAN_DIGITS}]{{1,2}}) ?月|(?P<day>\d\d?) ?日"
    rf"|(?<=月)(?P<date>\d\d?|[{_HAN_DIGITS}]{{1,3}})[日号號])"
)


@cache
def _calendar() -> tuple[dict[str, tuple[str, int]], re.Pattern[str]]:
    english = _library("babel").Locale("en")
    months, days = english.months["format"], english.days["format"]
    names = {name.lower(): ("weekday", day) for day, name in days["wide"].items()}
    for width in ("wide", "abbreviated"):
        names |= {name.lower(): ("month", month) for month, name in months[width].items()}
    names["sept"] = names["sep"]
    return names, re.compile(rf"(?<![A-Za-z])(?ai:{'|'.join(names)})(?![A-Za-z])")


def _times(sentence: str) -> Iterator[Detail]:
    """On a twelve-hour clock, as many reports leave the half of the day to the reader."""
    for match in _TIME.finditer(sentence):
        minutes = int(match["hour"]) % 12 * 60 + int(match["minute"] or match["clock"] or 0)
        yield _exact("time", match.span(), minutes, _TIME_SLACK)
    for match in _HAN_TIME.finditer(sentence):
        hour, minute = (_chinese_number(match[part] or "0") for part in ("hour", "minute"))
        if hour is not None and minute is not None and hour <= 24:
            yield _exact(
                "time", match.span(), hour % 12 * 60 + minute + 30 * bool(match["half"]), _TIME_SLACK
            )


def _dates(sentence: str) -> Iterator[Detail]:
    for match in _NUMERIC_DATE.finditer(sentence):
        for group, type in enumerate(("year", "month", "day"), 1):
            yield _exact(type, match.span(group), int(match[group]))
    names, pattern = _calendar()
    for match in pattern.finditer(sentence):
        (type, value), (start, end) = names[match[0].lower()], match.span()
        day = _DAY_AFTER.match(sentence, end) or _DAY_BEFORE.search(sentence, max(0, start - 9), start)
        is_date = (
            day
            or _BEFORE_MONTH.search(sentence, max(0, start - 7), start)
            or _YEAR_AFTER.match(sentence, end)
        )
        if is_date or match[0].lower() not in _ALSO_WORDS:
            yield _exact(type, match.span(), value)
            if day and type == "month":
                yield _exact("day", day.span(1), int(day[1].rstrip("stndrh")))


def _chinese_dates(sentence: str) -> Iterator[Detail]:
    for match in _HAN_WEEKDAY.finditer(sentence):
        yield _exact("weekday", match.span(), min(6, "一二三四五六日天".index(match[1])))
    for match in _HAN_DATE.finditer(sentence):
        type = match.lastgroup or ""
        if (value := _chinese_number(match[type])) is not None:
            yield _exact("day" if type == "date" else type, match.span(), value)


# Numbers

_SMALL = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen"
    "|seventeen|eighteen|nineteen|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
)
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_SHORT_SCALES = {"k": 1e3, "m": 1e6, "bn": 1e9, "b": 1e9, "tn": 1e12}
_SCALE = "|".join(_SCALES)
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_HAN_SCALE = "百千万萬亿億"
_MEASURES = "人名位个個家辆輛架艘起例所座条條次场場年天岁歲倍元米吨噸户戶间間项項件只隻台枚栋棟层層死伤傷"
_NUMBER = re.compile(
    r"(?<![A-Za-z0-9_.,/:])(?:"
    rf"(?P<digits>\d{{1,3}}(?:,\d{{3}}){{1,5}}(?!\d)(?:\.\d{{1,6}})?|\d{{1,15}}(?:\.\d{{1,6}})?)"
    rf"(?:(?P<nth>st|nd|rd|th)|(?P<short>k|m|bn|b|tn)|[ -](?P<scale>{_SCALE})"
    rf"|[多余餘]?(?P<han_scale>[{_HAN_SCALE}]{{1,2}}))?"
    r"(?![A-Za-z0-9_]|[/:]\d)"
    rf"|(?P<words>(?:(?:half )?a (?={_SCALE})|(?:{_SMALL})[ -]|(?:{_SCALE})(?: and)? ){{0,8}}"
    rf"(?:{_SMALL}|{_SCALE}))\b"
    rf"|(?P<ordinal>{'|'.join(_ORDINALS)})\b)"
    rf"|(?P<han>(?<=百分之)[{_HAN_DIGITS}百点點]{{1,12}}"
    rf"|[{_HAN_DIGITS}][{_HAN_DIGITS}{_HAN_SCALE}]{{0,15}}(?=[多余餘]?(?:[{_MEASURES}]|小[时時]|公里|[美欧歐]元)))",
    re.IGNORECASE | re.ASCII,
)
_AT_LEAST = re.compile(
    r"(?:\b(?:at least|more than|over|upwards of|above) |至少|超过|超過|逾|超)\W{0,2}\Z", re.IGNORECASE
)
_AT_MOST = re.compile(
    r"(?:\b(?:up to|as many as|(?:less|fewer) than|under|at most|below) |最多|不到|不足)\W{0,2}\Z",
    re.IGNORECASE,
)
_ROUGHLY = re.compile(
    r"(?:\b(?:about|around|some|nearly|almost|roughly|approximately|estimated|close to) |约|約|近)\W{0,2}\Z",
    re.IGNORECASE,
)
_RANGE_END = re.compile(r"(?: ?[-–~至到] ?| to | or )\W?(\d{1,9})(?![\d,.]\d)")
_AGE_AFTER = re.compile(r" ?[- ] ?(?:years?|yrs?)[- ]+(?:old|of age)| ?周?[岁歲]", re.IGNORECASE)
_AGE_BEFORE = re.compile(r"\bage[ds]? \Z", re.IGNORECASE)
_AGE_THEN_NAME = re.compile(r"[- ]+years?[- ]+old (?:\w+, )?|[岁歲]的")
_NAME_THEN_AGE = re.compile(r"\.?(?:,| \(|, aged?|, who (?:is|was)) ?")
_AFTER_NAME = re.compile(r"[a-z.], \Z")
_PERCENT_AFTER = re.compile(r" ?(?:[%％]|per ?cent\b)", re.IGNORECASE)
_CURRENCY_AFTER = re.compile(r" ?[多余餘]?(dollar|euro|yuan|美元|[欧歐]元|英[镑鎊]|元)", re.IGNORECASE)
_CURRENCIES = {"dollar": "$", "美元": "$", "euro": "€", "欧元": "€", "歐元": "€", "英镑": "£", "英鎊": "£"}
_UNIT = re.compile(rf"[ -]*([A-Za-z]+)|[多余餘]?+[名位个個]?+([{HAN}]{{1,2}})")
_NO_UNIT = word_set(
    "of and or in on at to the a an were was are is have had who that for from with by more other"
)
_ROUGH = 0.15
_OPEN = 1.5  # "more than 100" is said of 140, but not of 400


def _chinese_number(text: str) -> float | None:
    with suppress(ValueError, KeyError):
        return float(text) if text.isascii() else float(_library("cn2an").cn2an(text, "smart"))
    return None


def _english_number(text: str) -> float | None:
    words = text.lower().replace("-", " ").split()
    factor = (0.5 if words[0] == "half" else 1) * (12 if words[-1] == "dozen" else 1)
    parse, rest = (
        _library("text_to_num").text2num,
        [word for word in words if word not in ("half", "a", "dozen")],
    )
    with suppress(ValueError):
        return factor * parse(" ".join(rest) or "one", "en")
    return None


def _amount(match: re.Match[str]) -> tuple[float | None, float]:
    """A number's value, and how far it may have been rounded: "1.2 million" is said of 1,234,000."""
    if digits := match["digits"]:
        scale = _SCALES.get((match["scale"] or "").lower()) or _SHORT_SCALES.get(
            (match["short"] or "").lower()
        )
        scale = scale or (_chinese_number(f"一{match['han_scale']}") if match["han_scale"] else None)
        value, decimals = float(digits.replace(",", "")), len(digits.partition(".")[2])
        return value * (scale or 1), 0.49 * 10**-decimals * (scale or 1)
    if match["ordinal"]:
        return _ORDINALS.index(match["ordinal"].lower()) + 1, 0
    return _english_number(match["words"]) if match["words"] else _chinese_number(match["han"]), 0


def _numbers(sentence: str) -> Iterator[Detail]:
    for match in _NUMBER.finditer(sentence):
        value, rounding = _amount(match)
        if value is None:
            continue
        start, end = match.span()
        before, after = sentence[max(0, start - 20) : start], sentence[end : end + 30]
        type, unit = _type_of(match, value, before, after)
        is_article = value == 1 and not match["digits"] and type == "count"
        if is_article and ((match[0] == "一" and after[:1] not in "人名死伤傷") or not unit):
            continue  # "one of them", 一个
        if value >= 1000 and type != "year":
            rounding = max(rounding, min(0.03 * value, math.gcd(int(value), 10**12) / 2 - 0.51))
        low, high = value - rounding, value + rounding
        if _AT_LEAST.search(before) or re.search("[多余餘]|以上", match[0] + after[:1]):
            high = max(high, value * _OPEN)
        elif _AT_MOST.search(before):
            low = value / _OPEN
        elif _ROUGHLY.search(before):
            low, high = min(low, value * (1 - _ROUGH)), max(high, value * (1 + _ROUGH))
        elif type == "count" and (last := _RANGE_END.match(after)) and value < int(last[1]) <= 3 * value:
            high = int(last[1])
        yield Detail(type, start - (before[-1:] in tuple("$£€¥")), end, value, low, high, unit)


def _type_of(match: re.Match[str], value: float, before: str, after: str) -> tuple[str, str]:
    """A number's type and unit, by the words around it."""
    if match["nth"] or match["ordinal"] or before.endswith("第"):
        type = "ordinal"
    elif before[-1:] in tuple("$£€¥"):
        return "money", before[-1]
    elif currency := _CURRENCY_AFTER.match(after):
        return "money", _CURRENCIES.get(currency[1].lower(), "¥")
    elif _PERCENT_AFTER.match(after) or before.endswith("百分之"):
        return "percent", ""
    elif age := _AGE_AFTER.match(after):
        type, after = "age", after[age.end() :]
    elif value < 110 and (_AGE_BEFORE.search(before) or (_AFTER_NAME.search(before) and after[:1] in ",.;")):
        return "age", ""
    elif re.fullmatch(r"(?:19|20)\d\d", match[0]) and after[:1] not in tuple(_MEASURES):
        return "year", ""
    else:
        type = "count"
    word = found[found.lastindex or 0].lower() if (found := _UNIT.match(after)) else ""
    return type, "" if word in _NO_UNIT else word


# Names and places

_CAPITALISED = r"(?:(?:[A-Z]\.){2,}|(?:al-|el-)?[A-ZÀ-Þ][A-Za-zÀ-ɏ]*(?:[-'’][A-ZÀ-Þ][A-Za-zÀ-ɏ]+)*)"
_NAME = re.compile(rf"(?<![A-Za-zÀ-ɏ'’]){_CAPITALISED}(?: (?:(?:de|van|von|bin|da) )?{_CAPITALISED}){{0,5}}")
COMMON_WORDS = word_set(
    "a an the this that these those in on at by to of for from with and but or as if when while after before"
    " since until i he she it we they you his her its our their my your there here what who why how which is"
    " are was were be been has have had do does did not no so now then also all some one will would can could"
    " said says say about over into than more up out him them just according however yes"
)
_TITLES = word_set(
    "mr mrs ms miss dr sir prof professor president mayor governor gov senator sen rep minister prime chief"
    " sheriff officer deputy detective det sgt sergeant lt capt captain judge coach ceo director general"
    " contact police spokesman spokeswoman attorney former"
)
PLACE_WORDS = word_set(
    "street st avenue ave road rd drive boulevard lane county city town township village river lake island"
    " islands bay valley park beach province state district square bridge harbour harbor airport hospital"
)
_BEFORE_PLACE = re.compile(
    r"\b(?:in|near|outside|across|(?:north|south|east|west)(?:ern)?|downtown|central"
    r"|(?:city|town|village|port|state|province|north|south|east|west) of) \Z",
    re.IGNORECASE,
)
_ALIASES = {"us": "US", "usa": "US", "america": "US", "uk": "GB", "britain": "GB", "uae": "AE"}
_REGIONS = (
    "北京 天津 上海 重庆 河北 山西 辽宁 吉林 黑龙江 江苏 浙江 安徽 福建 江西 山东 河南 湖北 湖南 "
    "广东 海南 四川 贵州 云南 陕西 甘肃 青海 内蒙古 广西 西藏 宁夏 新疆 香港 澳门 广州 深圳 成都 "
    "杭州 武汉 西安 南京 长沙 郑州 济南 青岛 沈阳 大连 哈尔滨 长春 合肥 福州 厦门 南昌 昆明 贵阳 "
    "南宁 海口 兰州 太原 石家庄 苏州 宁波 "
)
_SURNAMES = (
    "王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭何林罗羅郑鄭梁谢謝宋唐许許韩韓冯馮邓鄧曹彭肖田董袁潘蒋蔣蔡杜叶葉苏魏吕丁沈姚卢"
    "姜崔钟谭陆汪范廖贾夏韦邹孟熊秦邱尹薛闫雷侯陶贺顾毛郝龚邵钱戴莫孔汤"
)
_NOT_IN_NAMES = "的了在于於是和与與及对對从從到向为為被把将將等该該各全本某个個这這其说說称稱表今昨日月年"
_HAN_PERSON = re.compile(
    rf"(?:(?<=[长長记記理任席者人员員授师師官手民裁事])|(?<![{HAN}]))"
    rf"[{_SURNAMES}](?:某某?|(?:(?![{_NOT_IN_NAMES}])[{HAN}]){{1,2}}?"
    r"(?=[说說称稱在于因被已将、，）]|表示|介[绍紹]|指出|告[诉訴]|认为|强调|宣布|透露|先生|女士|出席))"
)
_HAN_PLACE = re.compile(
    rf"(?:(?<=[在于於到至从從往省市县縣区區州日])|(?<![{HAN}]))(?:(?![{_NOT_IN_NAMES}省市县縣区區])[{HAN}]){{2,3}}?"
    r"(?<![城上超股楼地社小景园灾山])[省市县縣区區镇鎮村](?![场場民长長域])"
)


@cache
def _gazetteer() -> tuple[dict[str, str], re.Pattern[str]]:
    """Countries and large cities, from the Unicode CLDR: each name with its English one."""
    english, *chinese = (_library("babel").Locale.parse(code) for code in ("en", "zh", "zh_Hant"))
    places = {name: name for name in _REGIONS.split()}
    for locale in chinese:
        for zone, names in locale.time_zones.items():
            if len(names.get("city", "")) > 1 and "/" in zone:
                places[names["city"]] = zone.rpartition("/")[2].replace("_", " ").lower()
    for locale in (english, *chinese):
        for code, name in locale.territories.items():
            if code.isalpha() and code in english.territories:
                places[name.lower()] = english.territories[code].lower()
    places |= {alias: english.territories[code].lower() for alias, code in _ALIASES.items()}
    han = sorted(filter(_HAS_HAN.match, places), key=len, reverse=True)
    cities = {city: city for city in places.values() if city.isascii()}
    return cities | places, re.compile(f"(?:{'|'.join(map(re.escape, han))})[省市]?")


def _chinese_names(sentence: str) -> Iterator[Detail]:
    places, pattern = _gazetteer()
    for match in pattern.finditer(sentence):
        yield Detail("place", *match.span(), places.get(match[0]) or places[match[0][:-1]])
    for match in _HAN_PLACE.finditer(sentence):
        yield Detail("place", *match.span(), match[0][:-1])
    for match in _HAN_PERSON.finditer(sentence):
        yield Detail("name", *match.span(), match[0])


def _latin_names(sentence: str) -> Iterator[Detail]:
    """Runs of capitalised words, less their titles. In a headline, capitals mean nothing."""
    places, matches = _gazetteer()[0], list(_NAME.finditer(sentence))
    is_headline = sentence.count(" ") > 3 and not re.search(r"\b[a-z]{4}|[.!?]\W*\Z", sentence)
    for match in () if is_headline else matches:
        words = match[0].split()
        while words and (
            words[0].lower() in _TITLES
            or words[0].lower() in _calendar()[0]
            or (words[0].lower() in COMMON_WORDS and words[0] != "US")
        ):
            del words[0]
        while words and (words[-1].lower() in _TITLES or words[-1].lower() in _calendar()[0]):
            del words[-1]
        text = " ".join(words)
        if len(text) < 2 or text.lower() in PLACE_WORDS:
            continue
        start, value = sentence.index(text, match.start()), text.lower().replace(".", "").removeprefix("al-")
        is_place = (
            value in places
            or value.split()[-1] in PLACE_WORDS
            or _BEFORE_PLACE.search(sentence, max(0, start - 14), start)
        )
        yield Detail("place" if is_place else "name", start, start + len(text), places.get(value, value))
