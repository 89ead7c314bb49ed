"""Markup, layout and invisible characters change neither what is read nor where it is found."""

import html
import random
import textwrap

import pytest

from hsan.text_document import Document
from hsan.text_languages import reads_anything, script_of, unread_language
from hsan.text_sentences import split_sentences, tidy

DENIAL = "The mill has not closed."
STORY = [
    "A radio station reported on Monday that Mayor Ann Okafor had sold the old paper mill.",
    "Dr. Lindqvist of Baxter & Sons, who runs it, firmly denied this.",
    '"Nobody has signed anything," she told Radio North.',
    "The mill employs 240 people in Upper Marlow and has never closed for more than a week.",
    "Unions doubt that the U.S. buyer can raise the money.",
    "Talks resume in March.",
]
CHINESE = [
    "有电台周一报道称，市长已经把这家老造纸厂卖给了外地企业。",
    "厂方负责人当天下午否认了这一说法。",
    "工厂从未停产。",
]


def read(text):
    return Document(text, len).sentences


@pytest.mark.parametrize(
    "text",
    [
        "The mill has <b>not</b> clo<i>sed</i>.",
        "<P CLASS=a>The mill has<BR>\nnot\n  closed.",
        "<!DOCTYPE html><head><title>Shut</title></head><nav><nav>A</nav>Shut</nav>The mill has not closed.",
        "<script>if (a<b) x = '<p>Shut<!--'</script><!-- <b>Shut</b> -->The mill has not closed.",
        '<p>The mill has not closed.</p><script type="x">var cut = "The mill closed',
        """The <a title="a > b" href='/shut'>mill</a> has&nbsp;n&#111;t <img alt=it's>closed&#x2e;""",
        '<div hidden>Shut</div><p style="display: none">Shut</p>The mill <del>shut</del> has not closed.',
        "The mill has not closed.<sup>12</sup>",
        "&lt;p&gt;The mill has &lt;b&gt;not&lt;/b&gt;&amp;nbsp;closed.&lt;/p&gt;",
        '<?xml version="1.0"?><item><![CDATA[The mill has not <event id="1">closed</event>.]]></item>',
        "<p>The mill has</p><p>not closed.</p>",
        'The **mill _has_** ***not*** [closed](/a_(b) "Shut").![Shut](a.png)[^1]',
        "## The `mill` has ~~now~~ not closed. ##",
        "---\ntitle: Shut\n---\nThe mill has [not][1] closed.\n\n[1]: https://example.com/shut",
        "[quote=Al]The mill has [b]not[/b] [url=/shut]closed[/url].[/quote][img]a.png[/img]",
        "\x1b[1;31mThe mill has \x1b[0mnot closed.",
        "The mill has not closed (https://example.com/mill-closed?a=1).",
        "www.example.com/shut The mill has not closed. pic.example.com/a_b",
        "The\u200bmill\u200bhas\u200bnot\u200bclosed.",
        "The mill has\u200bnot clo\u200bsed.",
        "The mill has n\u200bo\u200dt\u2800clo\xadsed.",
        "\ufeff\u202aThe mill has \u2066not\u2069 closed.\u202c",
        "The mill has ｎｏｔ 𝐜𝐥𝐨𝐬𝐞𝐝.",
        "The mill has not clo-\nsed.",
        "> > The mill has\n> > not closed.",
        "The mill has\n\n2\n\nnot closed.",
        "The mill has\n2\nnot closed.",
        "The mill has\n\nnot closed.",
        "The mill has\fnot closed.",
        "The mill has\n----\n2\n----\nnot closed.",
        "The mill has\n\nMarlow Gazette, 3 May 2024\n\nnot closed.",
        "The mill has not\r\nPage 2 of 5\r\nclosed.",
        "The mill has not\n\n- 2 -\n\n\fThe Marlow Gazette\n\nclosed.",
        "The mill has not\nAnnual report | Page 7\nclosed.",
        "The mill has not\n\nTHE MARLOW GAZETTE\n\nclosed.",
    ],
)
def test_only_the_words_are_read(text):
    assert read(text) == [DENIAL]
    assert tidy(text) == DENIAL


@pytest.mark.parametrize(
    "text",
    [
        "If a < b and c > d, or x <y and z> 2, it fails.",
        "<Titanic> was shown, wrote Al <al@example.com>.",
        "AT&T sold R&D; 2*3*4 is 24, and f**k is rude.",
        "He said [sic] that Amazon.com was down 24/7.",
        "#MeToo grew by 5 - 10%.",
    ],
)
def test_text_that_looks_like_markup_stays(text):
    assert read(text) == [text]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("The of\ufb01ce cafe\u0301 shut.", ["The office café shut."]),
        ("工\u200b厂\u200b没有<b>停产</b>。", ["工厂没有停产。"]),
        ("厂方否认\n\n第 2 页\n\n工厂已经停产。", ["厂方否认工厂已经停产。"]),
        ("The Owner Has Denied\nThe Mill Closed.", ["The Owner Has Denied The Mill Closed."]),
        ("THE OWNER HAS DENIED\nTHE MILL CLOSED.", ["THE OWNER HAS DENIED THE MILL CLOSED."]),
        ("A well-\nknown anti-\nMill group met.", ["A well-known anti-Mill group met."]),
        ("The toll rose to\n12\npeople.", ["The toll rose to 12 people."]),
        ("He denied that\n\n2\n\nMayor Ann Lee\nhad quit.", ["He denied that Mayor Ann Lee had quit."]),
        ("He has denied\nAnn Lee had quit.", ["He has denied Ann Lee had quit."]),
        ("工厂尚未\n\n停产。", ["工厂尚未停产。"]),
        ("<span>It shut.</span><span>That is false.</span>", ["It shut.", "That is false."]),
        ("Mayor Steps In\nThe mill stays open.", ["Mayor Steps In", "The mill stays open."]),
        ("Mill To Stay Open\nMayor Sells Her Car", ["Mill To Stay Open", "Mayor Sells Her Car"]),
        ("Plans:\n- sell the mill\n- hire staff", ["Plans:", "sell the mill", "hire staff"]),
        ("1. Sell it\n2. Hire staff", ["Sell it", "Hire staff"]),
        ("<h1>Mill sold to</h1><ul><li>one<li>two</ul>", ["Mill sold to", "one", "two"]),
        ("<tr><td>Dead</td><td>12</td></tr>", ["Dead", "12"]),
        ("Al got the job\n\nno idea when he starts", ["Al got the job", "no idea when he starts"]),
        ("https://example.com/news/mill-closed", []),
        ("<p><img src='closed.png'></p>", []),
    ],
)
def test_sentences_as_read(text, sentences):
    assert read(text) == sentences


@pytest.mark.parametrize(
    "sentences",
    [
        [
            "La Sra. Ruiz fue a EE. UU. en mayo.",
            "¿Por qué? preguntó él.",
            "¡No volvió!",
            "«Es falso».",
            "Fin.",
        ],
        ["« C'est faux. »", "M. Roy et Mme. Blanc l'ont dit.", "« Pourquoi ? » demanda-t-il."],
        ["Am 3. Oktober kamen ca. 40 Gäste, z. B. Dr. Roth.", "„Das ist falsch.“", "Es stand 2:1."],
        ["I am 30.", "Nobody asked."],
    ],
)
def test_sentences_of_other_languages(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in split_sentences(text)] == sentences


def marked_up(text, rng):
    forms = ["{}"] * 6 + [
        "<b>{}</b>",
        '<a href="/x?a=1">{}</a>',
        "<!-- no -->{}",
        "**{}**",
        "[{}](/x)",
        "\u200e{}",
    ]
    return "<p>" + " ".join(rng.choice(forms).format(html.escape(word)) for word in text.split()) + "</p>"


def wrapped(text, rng):
    return rng.choice(["\n", "\r\n", "\n> "]).join(textwrap.wrap(text, rng.randint(30, 90)))


def paginated(text, rng):
    lines = textwrap.wrap(text, rng.randint(30, 90))
    turn = rng.choice(["\n{}\n", "\f", "Page {} of 9", "\n- {} -\n\n\fThe Marlow Gazette\n"])
    return "\n".join(line + ("\n" + turn.format(n) if n % 3 == 1 else "") for n, line in enumerate(lines))


@pytest.mark.parametrize("change", [marked_up, wrapped, paginated])
def test_the_form_of_a_text_changes_neither_its_sentences_nor_their_offsets(change):
    for seed in range(100):
        rng = random.Random(seed)
        story = rng.sample(STORY, len(STORY))
        document = Document(text := change(" ".join(story), rng), len)
        assert document.sentences == story, text
        for index, sentence in enumerate(story):
            found = [text[offset] for offset in document.offsets(index)]
            assert all(a == b for a, b in zip(sentence, found, strict=True) if a.isalnum())


@pytest.mark.parametrize("width", range(30, 80, 7))
@pytest.mark.parametrize("case", [str.upper, str.title])
def test_wrapped_capitals(case, width):
    assert read(textwrap.fill(case(" ".join(STORY)), width)) == [case(sentence) for sentence in STORY]


@pytest.mark.parametrize("width", range(10, 26))
def test_wrapped_chinese(width):
    assert read(textwrap.fill("".join(CHINESE), width)) == CHINESE


def test_a_span_covers_the_whole_of_an_entity():
    document = Document(text := "<p>Le <i>caf&eacute;</i> a ferm&#233;</p>", len)
    assert text[slice(*document.locate(0, 3, 7))] == "caf&eacute;"
    assert text[slice(*document.spans[0])] == "Le <i>caf&eacute;</i> a ferm&#233;"


def test_offsets_hold_on_any_mixture():
    pieces = (  # noqa: SIM905
        "ab¦AB¦港口¦.¦。¦?¦,¦-¦1¦2.¦é¦\u0301¦\u200b¦\xad¦\ufb01¦<¦>¦<p>¦</p>¦<b>¦<br>¦<nav>¦</nav>¦<!--¦-->"
        "¦&amp;¦&#10;¦&#0;¦*¦**¦_¦`¦[¦]¦(¦)¦](¦#¦|¦---¦>¦''¦``¦-LRB-¦http://a.b/¦Page¦\\¦\"¦~~¦\x1b[0m¦\ud800"
        "¦ ¦ ¦ ¦\n¦\n¦\n\n¦\r\n¦\f¦\u2029¦the ¦# ¦- "
    ).split("¦")
    for seed in range(2000):
        rng = random.Random(seed)
        document = Document(text := "".join(rng.choices(pieces, k=rng.randint(1, 40))), len)
        bounds = [bound for span in document.spans for bound in span]
        assert [0, *bounds, len(text)] == sorted([0, *bounds, len(text)]), text
        for index, (start, end) in enumerate(document.spans):
            sentence, offsets = document.sentence(index), document.offsets(index).tolist()
            assert len(offsets) == len(sentence) and offsets == sorted(offsets), text
            assert start <= offsets[0] <= offsets[-1] < end, text
            pairs = zip(sentence, offsets, strict=True)
            assert all(text[at] == letter for letter, at in pairs if letter in "bB港"), text


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("工厂没有停产。", "Chinese"),
        ("工場は閉鎖されていない。", "Japanese"),
        ("Завод не закрылся.", "Cyrillic script"),
        ("El molino no ha cerrado.", "Spanish"),
        ("L'usine n'a pas fermé.", "French"),
        ("Die Mühle wurde nicht geschlossen.", "German"),
        ("Xi Jinping (习近平) visited the mill.", None),
        ("Ursula von der Leyen meets Oscar de la Hoya in Los Angeles", None),
        ('Film "Je ne sais pas" wins prize', None),
        ("Die Hard star's son in war den", None),
    ],
)
def test_what_an_english_model_cannot_read(text, found):
    assert unread_language(text, ["en"]) == found


def test_listed_languages_are_read():
    assert unread_language("El molino no ha cerrado.", ["en", "es"]) is None
    assert reads_anything(["en", "zh"]) and not reads_anything(["en"])
    assert [script_of(text) for text in ("Acme 公司已经停产", "café", "2024")] == ["Han", "Latin", "Latin"]
