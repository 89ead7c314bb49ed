"""The script of a text, and its language as far as a model that reads few of them needs to know."""

import re
from collections import Counter
from collections.abc import Collection

HAN = r"\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
KANA = r"\u3040-\u30ff"
SAMPLE_CHARS = 5000

# Each script's letters, and how many Latin letters one of them is worth.
_SCRIPTS = {
    script: (re.compile(f"[{letters}]+"), weight)
    for script, letters, weight in (
        ("Latin", r"A-Za-z\xc0-\xd6\xd8-\xf6\xf8-\u024f", 1),
        ("Han", HAN + KANA, 3),
        ("Hangul", r"\uac00-\ud7af", 2),
        ("Greek", r"\u0370-\u03ff", 1),
        ("Cyrillic", r"\u0400-\u052f", 1),
        ("Armenian", r"\u0530-\u058f", 1),
        ("Hebrew", r"\u0590-\u05ff", 1),
        ("Arabic", r"\u0600-\u06ff\u0750-\u077f", 1),
        ("Indic", r"\u0900-\u0dff", 1),
        ("South-East Asian", r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff", 1),
        ("Georgian", r"\u10a0-\u10ff", 1),
        ("Ethiopic", r"\u1200-\u137f", 1),
    )
}
_NOT_LATIN = re.compile(r"[\u0370-\u17ff\u3040-\ud7af\uf900-\ufaff\U00020000-\U0003134f]")
_KANA = re.compile(f"[{KANA}]")
_QUOTATION = re.compile(r'"[^"]{1,200}+"|“[^“”]{1,200}+”')
_WORD = re.compile(r"[^\W\d_]+'?")

NAMES = {"en": "English", "zh": "Chinese", "es": "Spanish", "fr": "French", "de": "German"}


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_ENGLISH = word_set(
    "the of and to is are were that with for from by has have had not it its this at said says be been would"
    " after but they he she who"
)
# Common words: first those that English never uses, then those that it has in names or with another meaning.
_COMMON_WORDS = {
    "es": (
        word_set(
            "el los las que una por para se su sus es fue ha han había está están pero más como según sido"
            " ser fueron este esta lo ya sobre también nunca dijo"
        ),
        word_set("de la del y en un no a al con sin son"),
    ),
    "fr": (
        word_set(
            "les une est été pas ne n' l' qu' s' que qui dans sur au aux ont sont avait était il elle ils ce"
            " cette avec selon mais sa ses se jamais à"
        ),
        word_set("le la de du des d' et en un a pour par son plus"),
    ),
    "de": (
        word_set(
            "das und ist nicht ein eine einen einem einer wurde wurden wird werden sich mit auf für dass dem"
            " sind haben hatte sei nach bei auch noch kein keine sie wieder aus worden"
        ),
        word_set("der die den des von zu in im am an hat war es er"),
    ),
}


def script_of(text: str) -> str:
    """The script that most of `text` is in, judged by its start. Japanese counts as "Han"."""
    sample = text[:SAMPLE_CHARS]
    if sample.isascii() or not _NOT_LATIN.search(sample):
        return "Latin"
    shares = {name: weight * sum(map(len, runs.findall(sample))) for name, (runs, weight) in _SCRIPTS.items()}
    return max(shares, key=shares.__getitem__)


def reads_anything(languages: Collection[str]) -> bool:
    """Whether a model lists a language beyond English, Spanish, French and German.

    Its backbone is then multilingual, and does fairly well on languages that it was not trained on here.
    """
    return not {"en", *_COMMON_WORDS}.issuperset(languages)


def unread_language(text: str, languages: Collection[str]) -> str | None:
    """What `text` is written in, if that is surely none of these languages of the Latin script."""
    sample = text[:SAMPLE_CHARS]
    script = script_of(sample)
    if script == "Han":
        return "Japanese" if 10 * len(_KANA.findall(sample)) > len(sample) else NAMES["zh"]
    if script != "Latin":
        return f"{script} script"
    language = _latin_language(sample)
    return NAMES[language] if language and language not in languages else None


def _latin_language(text: str) -> str | None:
    """Spanish, French or German, where common words leave no doubt. Names and quotations do not count."""
    if 150 * text.count(" the ") > len(text):
        return None
    words = _WORD.findall(_QUOTATION.sub(" ", text).replace("’", "'"))
    counts = Counter(words[1:] + [word.lower() for word in words[:1]])
    english = sum(count for word, count in counts.items() if word.lower() in _ENGLISH)
    hits = {
        language: sum(counts[word] for word in counts.keys() & (own | shared))
        for language, (own, shared) in _COMMON_WORDS.items()
        if len(counts.keys() & own) >= 2
    }
    best = max(hits, key=hits.__getitem__, default=None)
    return best if best and hits[best] >= max(len(words) / 6, 8 * english) else None
