"""Sentences, and the questions that are asked of them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hsan.prompts_hsan import factuality_question
from hsan.text_document import Document
from hsan.text_duplicates import fold
from hsan.text_languages import script_of
from hsan.text_sentences import MAX_SENTENCE_BYTES, split_sentences, tidy

FILLER = [f"Farmers in district {number} brought in their barley ahead of the rain." for number in range(200)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee of the U.S. Navy paid $3.5 million.", "Nobody objected!"],
        ['"Why?" she asked.', '"It is shut."', "He left."],
        ["the port reopened .", "officials did n't comment ."],
        ["Acme Inc. denied it.", "He said no.", "She agreed."],
        ["港口已恢复。", "“这不可能！”", "记者问道？"],
        ["The minister said that the\nHarbour Board had not\nreopened it."],
        ["The minister did not\r\n  resign on Friday.", "He stayed."],
        ["公司表示并未\n裁员。", "据多名知情人士透露，这家公司本\n月还将招聘。"],
    ],
)
def test_sentences(sentences):
    text = ("" if script_of(sentences[0]) == "Han" else " ").join(sentences)
    assert [text[start:end] for start, end in split_sentences(text)] == sentences


def test_headlines_and_paragraph_marks_end_sentences():
    text = "\ufeffPort reopens\r\nShips are back . -EOP- . 港口 恢复 -EOP-.完"
    assert [text[slice(*span)] for span in split_sentences(text)] == [
        "Port reopens",
        "Ships are back .",
        "港口 恢复",
        "完",
    ]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text("ab 港口.。!\n\r,，'\"😀é\u0301\u200b", max_size=60), st.integers(1, 40))
def test_sentences_are_ordered_bounded_and_lose_no_letter(piece, repeats):
    text = piece * repeats
    spans = split_sentences(text)
    bounds = [bound for span in spans for bound in span]
    assert bounds == sorted(bounds)
    assert all(0 < len(tidy(text[start:end]).encode()) <= MAX_SENTENCE_BYTES for start, end in spans)
    assert [c for start, end in spans for c in text[start:end] if c.isalnum()] == [
        c for c in text if c.isalnum()
    ]


@pytest.mark.parametrize(
    ("tokenised", "plain"),
    [
        ("`` It did n't re_open , '' Lee 's aide said .", "\"It didn't re-open,\" Lee's aide said."),
        ("港口 于 3 日 恢复 。", "港口于3日恢复。"),
        ("re\xadopened\n  -LRB- late -RRB-", "reopened (late)"),
    ],
)
def test_tokenised_text_is_read_as_plain(tokenised, plain):
    assert tidy(tokenised) == plain


def test_either_apostrophe_negates():
    assert fold("He didn’t") == fold("He didn't") == " he did not "


def test_windows_cover_every_sentence_within_the_budget():
    document = Document(" ".join(FILLER), lambda text: len(text.split()))
    windows = list(document.windows(40))
    assert {index for window in windows for index in window} == set(range(len(FILLER)))
    assert max(sum(map(document.size, window)) for window in windows) <= 40


@pytest.mark.parametrize("head", ["ext", "mch"])
@pytest.mark.parametrize(
    ("event", "options"),
    [
        ("A certain positive test", ["certain positive", "certain negative"]),
        ("地震一定发生", ["一定发生", "一定不发生"]),
    ],
)
def test_options_are_found_after_an_event_that_holds_their_words(head, event, options):
    question, spans = factuality_question(event, head, "[SEP]")
    assert [question[slice(*span)] for span in spans[:2]] == options
    assert min(spans)[0] >= question.index(event) + len(event)
