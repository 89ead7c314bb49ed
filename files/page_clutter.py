"""Removing other stories from a page.

trafilatura finds the article, but keeps much that is planted in or next to it: "Read more" links, boxes of
teasers, and comments. Each would pass for something that the document states, so they go first.
"""

import math
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice, takewhile
from typing import Any

Element = Any  # lxml's HtmlElement

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = (
    "p",
    "div",
    "li",
    "dd",
    "dt",
    "section",
    "article",
    "blockquote",
    "ul",
    "ol",
    "dl",
    "table",
    *_HEADINGS,
)
_UNSEEN = (
    "script",
    "style",
    "template",
    "noscript",
    "svg",
    "iframe",
    "button",
    "select",
    "textarea",
    "rt",
    "rp",
)
_AROUND = ("nav", "aside", "footer", "dialog", "figcaption", "marquee")
_ROLES = ("navigation", "complementary", "contentinfo", "dialog", "alertdialog", "search", "menu")

# Words in a class or an id. Chinese sites often use pinyin, or its initials.
_COMMENTS = re.compile(r"\b(comments?|commentlist|disqus|replies|cmt|pinglun|liuyan)\b")
_CLUTTER = re.compile(
    r"\b(related\w*|recommend\w*|recirc\w*|teasers?|promos?|trending|popular|ticker|outbrain|taboola"
    r"|newsletter|sponsored|advert\w*|caption|(most|also) (read|viewed)|(read|see) ?(more|next|also)"
    r"|more (stories|news|from|on)|hot ?(news|list)|rank(ing|list)?|xg(yd|xw|bd|wz|lj)|xiangguan|tuijian)\b"
)
_STATE = re.compile(r"\b(has|with|no|show|tag|category|is) ")  # "has-comments" describes the article

_THREAD = re.compile(
    r"(?i)((\d+ |readers?.? )?comments|\d+ responses"
    r"|(.[友者新门門部]|精[选選彩])?([评評][论論]|留言))\W*\d*\W*"
)
_LABELS = (
    r"(related|recommended|similar|more|other|latest|top|popular|trending|sponsored)"
    r"( (stor(y|ies)|articles?|news|content|coverage|posts?|links?|reading|videos?|headlines|now|for you))?"
    r"|more (from|on|in|like) .{2,40}|most (read|popular|viewed|shared)|(read|see|watch) (more|also|next)"
    r"|also (read|see)|you (may|might) (also )?(like|be interested in)|(don.t|do not) miss|must.read|up next"
    r"|what to read next|elsewhere|in other news|editor.?s.? picks?|(previous|next)( (story|article|post))?"
    r"|(相[关關]|推[荐薦]|延伸|[热熱][门門点點]|更多|最新|精彩|往期)"
    r"(新[闻聞]|[阅閱][读讀]|[报報][道導]|文章|[链鏈連][接結]|[内內]容|推[荐薦]|回[顾顧]|[资資][讯訊])"
    r"|猜你喜[欢歡]|[为為][你您]推[荐薦]|.{0,4}排行榜?|[上下]一[篇条則]"
)
_LABEL = re.compile(rf"(?i)\W*({_LABELS})\W*")
_SURE_LABEL = re.compile(r"(?i)related|recommended|stories|articles|most |like|sponsored|[关關荐薦伸排]")
_LABELLED = re.compile(rf"(?i)\W*({_LABELS}|read|watch|listen)\s*[:：|>»】–—]")

_STANDFIRST = re.compile(r"\b(standfirst|dek|deck|lede|lead|intro|summary|subtitle|subhead\w*)\b")
_BYLINE = re.compile(r"(?i)^(by|published|updated|posted) |\d:\d\d")

_STOPS = (".", "。", '"', "”")
_PARAGRAPH = 60  # in bytes of UTF-8, which weighs Chinese and English about alike
_TEASER = 700


def text_of(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def split_title(title: str) -> list[str]:
    """Part "Port stays shut | The Courier" into the headline, any section, and the site."""
    return re.split(r" [-–—|·] |[_|｜]", " ".join(title.split()))


def find_headline(tree: Element, title: str) -> Element | None:
    """Return the heading that is most like the page's title. The first h1 is often the site's name."""

    def likeness(heading: Element) -> float:
        text = text_of(heading)[:300]
        shared = SequenceMatcher(None, text.casefold(), title[:300].casefold()).find_longest_match().size
        return shared if shared >= 0.6 * len(text) and shared >= 0.4 * len(title[:300]) else 0

    site = split_title(title)[1:]
    headings = [h for h in islice(tree.iter("h1", "h2", "h3"), 200) if text_of(h) not in ("", *site[-1:])]
    ranked = sorted(headings, key=lambda heading: (-likeness(heading), heading.tag))
    if ranked and likeness(ranked[0]):
        return ranked[0]
    plain = [
        h for h in headings if h.tag == "h1" and not h.xpath(".//a|ancestor::a|ancestor::nav|ancestor::aside")
    ]
    return max(plain, key=lambda heading: len(text_of(heading)), default=None)


def find_standfirst(headline: Element) -> list[str]:
    """Return the sentences just below the headline, which often lie outside the article's body."""
    below = (e for e in headline.xpath("following::*[position() < 25]") if not _contains(e, _BLOCKS))
    texts = (text_of(e) for e in below if e.tag in ("p", "h2") or _STANDFIRST.search(_names(e)))
    return [
        text for text in dict.fromkeys(texts) if len(text.encode()) > _PARAGRAPH and not _BYLINE.search(text)
    ]


def remove_clutter(tree: Element, headline: Element | None) -> None:
    """Whatever a step finds, the headline and its ancestors stay."""
    for element in list(tree.iter(*_UNSEEN)):
        if element.get("type") != "application/ld+json":  # on some pages, only that has the article
            element.drop_tree()
    above = {tree, *tree.xpath("//body|//main|(//*[@itemprop='articleBody'])[1]/ancestor-or-self::*")}
    if headline is not None:
        above |= {headline, *headline.iterancestors(), *headline.iterdescendants()}
    for step in (_comments, _other_articles, _named, _labelled, _cards, _links):
        for element in list(step(_Page(tree, above))):
            if element not in above and element.getparent() is not None:
                element.drop_tree()
    _join_body(_Page(tree, above))


class _Page:
    """How much text each element holds, how much of that is prose and not links, and where the body is."""

    def __init__(self, tree: Element, above: set[Element]) -> None:
        self.tree, self.above = tree, above
        self.elements = list(tree.iter("*"))
        self.size: dict[Element, int] = {}
        self.prose: dict[Element, int] = {}
        self.paragraphs: dict[Element, int] = {}
        """The prose that stands directly in an element, or in its own paragraphs."""
        for element in reversed(self.elements):
            children = list(element.iterchildren("*"))
            texts = () if element.tag in ("script", "title") else (element.text, *(c.tail for c in children))
            own = sum(len(text.strip().encode()) for text in texts if text)
            self.size[element] = own + sum(self.size[child] for child in children)
            self.prose[element] = 0 if _leads_away(element) else own + sum(self.prose[c] for c in children)
            self.paragraphs[element] = own + sum(self.prose[c] for c in children if c.tag == "p")
        self.body = max(self.elements, key=self.paragraphs.__getitem__)
        self.spared = {*above, self.body, *self.body.iterancestors()}

    def is_minor(self, element: Element) -> bool:
        return element not in self.spared and self.prose[element] <= self.prose[self.tree] / 2

    def link_share(self, element: Element) -> float:
        return 1 - self.prose[element] / self.size[element] if self.size[element] else 0

    def box_of(self, first: Element, spared: set[Element], limit: float = math.inf) -> Element:
        """Return the largest element that starts with `first`, but for a kicker or a date."""
        box = first
        for parent in first.iterancestors():
            before = box.itersiblings("*", preceding=True)
            if parent in spared or self.size[parent] > limit or (parent.text or "").strip():
                break
            if any(self.size[other] > 25 or (other.tail or "").strip() for other in before):
                break
            box = parent
            if self.size[box] > self.size[first] + _PARAGRAPH:
                break  # what follows the box in its own parent is something else
        return box


def _comments(page: _Page) -> Iterator[Element]:
    """A thread may outweigh its article. It is told from a wrapper of both by the comments in it."""
    for element in page.elements:
        if element.tag in _BLOCKS and _COMMENTS.search(_names(element)):
            inner = (e for e in element.iterdescendants("*") if _COMMENTS.search(_names(e)))
            if page.is_minor(element) or sum(page.prose[e] for e in inner) > page.prose[element] / 2:
                yield element
        elif 0 < page.size[element] < 30 and element.tag in _HEADINGS and _THREAD.fullmatch(text_of(element)):
            box = page.box_of(element, page.above)
            if page.paragraphs[box] < _PARAGRAPH:
                yield box


def _other_articles(page: _Page) -> Iterator[Element]:
    """Each story with a headline of its own, beside the `article` that has the page's."""
    own = {e for e in page.above if e.tag == "article" and page.prose[e] > 4 * _PARAGRAPH}
    for element in page.tree.iter("article") if own else ():
        if own.isdisjoint(element.iterancestors("article")) and _contains(element, ("h1", "h2", "h3", "h4")):
            is_next_story = _contains(element, ("h1",))
            if is_next_story or element not in page.spared:
                yield element


def _named(page: _Page) -> Iterator[Element]:
    """What its tag, role or class gives away. A wrapper of the article may have any name."""
    for element in page.elements:
        hidden = "hidden" in element.attrib or re.search(r"display: ?none", element.get("style", ""))
        if element.tag in _AROUND or element.get("role") in _ROLES:
            if element not in page.spared or page.prose[element] < 0.7 * page.prose[page.tree]:
                yield element
        elif hidden or (element.tag in _BLOCKS and _CLUTTER.search(_names(element))):
            is_list = element not in page.spared and page.link_share(element) > 0.15
            if is_list or page.is_minor(element):
                yield element


def _labelled(page: _Page) -> Iterator[Element]:
    """What a label such as "Related stories" or "Read more:" introduces."""
    for element in page.elements:
        if not 0 < page.size[element] < 400 or element.tag not in (*_BLOCKS, "span", "strong", "b"):
            continue
        text = text_of(element)
        if _LABELLED.match(text) and page.link_share(element) > 0.3:
            yield element
        elif _LABEL.fullmatch(text) and not page.link_share(element):
            box = page.box_of(element, page.spared)
            if page.size[box] > page.size[element] and page.paragraphs[box] < 2 * _PARAGRAPH:
                # "Elsewhere" may head a part of the article, but "Related stories" does not.
                if page.link_share(box) > 0.15 or _SURE_LABEL.search(text):
                    yield box
                continue
            label = page.box_of(element, page.spared, page.size[element])
            if label.tag in _BLOCKS:
                yield label
                yield from takewhile(lambda other: _is_teaser(page, other), label.itersiblings("*"))


def _is_teaser(page: _Page, element: Element) -> bool:
    if element.tag == "p" and page.size[element]:  # unless it opens with a link, the article goes on
        opens_with_link = (
            not (element.text or "").strip(" •·>-–\n") and len(element) and not page.prose[element[0]]
        )
        return page.link_share(element) > (0.15 if opens_with_link else 0.5)
    return not page.size[element] or page.link_share(element) > 0.15


def _cards(page: _Page) -> Iterator[Element]:
    """A blurb under a linked heading, and rows of like boxes that each have a link of their own."""
    for element in page.elements:
        is_link = page.size[element] > 15 and not page.prose[element] and element not in page.above
        if is_link and (element.tag in (*_HEADINGS, "dt") or _contains(element, _HEADINGS)):
            box = page.box_of(element, page.spared, _TEASER)
            yield box
            if box.tag == "dt":
                yield from takewhile(lambda other: other.tag == "dd", box.itersiblings("*"))
        boxes = [
            child for child in element.iterchildren("div", "li", "article", "section") if page.size[child]
        ]
        if len(boxes) > 2:
            cards = [box for box in boxes if page.size[box] < _TEASER and _is_card(page, box)]
            # With the body among them, they are the posts of a live report.
            if len(cards) > max(2, 0.7 * len(boxes)) and page.spared.isdisjoint(cards):
                yield from cards


def _is_card(page: _Page, box: Element) -> bool:
    """Whether it is called so, or has a link that is no part of a sentence."""
    if "card" in box.get("class", "").split():
        return True
    for link in box.iter("a"):
        if page.size[link] and not page.prose[link]:
            block = next(link.iterancestors(*_BLOCKS))
            if page.prose[block] == sum(page.prose[inner] for inner in block.iterchildren(*_BLOCKS)):
                return True
    return False


def _links(page: _Page) -> Iterator[Element]:
    """Blocks that are a link and little else. A sentence has its full stop outside the link."""
    for element in page.elements:
        size, prose = page.size[element], page.prose[element]
        if element.tag == "a":
            if not prose and size < _TEASER and _contains(element, _BLOCKS):
                yield element
        elif element.tag in _BLOCKS and prose < min(_PARAGRAPH, size / 3):
            is_sentence = prose and element.tag == "p" and text_of(element).endswith(_STOPS)
            if not is_sentence:
                yield element


def _join_body(page: _Page) -> None:
    """trafilatura misses paragraphs written as divs, and the later parts of a body cut up by adverts."""
    for element in page.tree.iter("section", "div"):
        is_paragraph = page.prose[element] and not _contains(element, (*_BLOCKS, "br", "script"))
        if is_paragraph and (element.tag == "section" or text_of(element).endswith(_STOPS)):
            element.tag = "p"
    body = page.body
    if body.tag == "div" and re.search("body|content|text|article|story", _names(body)):
        parts = [e for e in body.getparent().iterchildren("div") if e.get("class") == body.get("class", 0)]
        for part in parts[1:]:
            while (between := parts[0].getnext()) is not part:
                parts[0].append(between)
            parts[0].append(part)
            part.drop_tag()


def _leads_away(element: Element) -> bool:
    return element.tag == "a" and not element.get("href", "#").startswith(("#", "mailto:"))


def _names(element: Element) -> str:
    """An element's classes and id as words: "relatedStories__list" gives "related stories list"."""
    names = " ".join(element.get(key, "") for key in ("class", "id", "data-component", "data-testid")).split()
    words = (re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_\d]+", " ", name).lower() for name in names)
    return ", ".join(name for name in words if not _STATE.search(name))


def _contains(element: Element, tags: tuple[str, ...]) -> bool:
    return next(element.iterdescendants(*tags), None) is not None
