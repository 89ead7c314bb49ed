"""Web pages, PDF and Word files, and what is refused."""

import io
import runpy
import zipfile
from pathlib import Path

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from hsan.errors import HSANError
from hsan.files import documents, pages, pdf, read_document, word
from hsan.files.pdf_layout import Line, running_text

SITES = runpy.run_path(str(Path(__file__).with_name("page_layouts.py")))
ENGLISH, CHINESE, LAYOUTS, page = (SITES[name] for name in ("ENGLISH", "CHINESE", "LAYOUTS", "page"))
ARTICLE = ("h", "p0", "p1", "p2", "p3", "p4")


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_document(tmp_path / name)

    return read


@pytest.mark.parametrize("words", [ENGLISH, CHINESE], ids=["en", "zh"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_page_gives_its_headline_and_article_and_no_other_story(read, layout, words):
    text = read("a.html", page(LAYOUTS[layout], words)).text
    assert text.startswith(words["h"] + "\n") and "<" not in text
    assert [text.count(words[key]) for key in ARTICLE] == [1] * 6
    assert sorted(ARTICLE, key=lambda key: text.index(words[key])) == list(ARTICLE)
    assert [key for key in words if len(key) == 2 and key[0] in "tbc" and words[key][:20] in text] == []


@pytest.mark.parametrize(
    ("declared", "encoding", "sentence"),
    [
        ("gb2312", "gbk", "朱镕基表示，港口仍然关闭。"),
        ("gb2312", "utf-8", "这一页被另存为另一种编码。"),
        ("big5", "big5", "港務局表示，港口並未重新開放。"),
        ("iso-8859-1", "cp1252", "The café’s owner said “no”."),
        ("iso-8859-2", "iso-8859-2", "Żaden statek nie wypłynął z portu."),
        ("koi8-r", "koi8-r", "Порт не открылся."),
        ("utf-8", "utf-16", "港口仍然关闭。"),
    ],
)
def test_a_page_in_any_charset(read, declared, encoding, sentence):
    html = f'<html><head><meta charset="{declared}"></head><body><p>{sentence}</p></body></html>'
    assert read("no-suffix", html.encode(encoding)).text == sentence


def test_a_page_gives_its_outlet_and_date_only_if_it_has_them(read):
    head = (
        '<meta property="og:site_name" content="The Alden Courier">'
        '<meta property="article:published_time" content="2024-03-05T09:00:00Z">'
    )
    content = read("a.html", page(LAYOUTS["semantic"], ENGLISH, head))
    assert content[1:4] == (ENGLISH["h"], "The Alden Courier", "2024-03-05")
    assert read("b.html", page(LAYOUTS["bare"] + "<div>© 2019</div>", ENGLISH))[2:4] == (None, None)


def test_lists_and_tables_of_a_page_have_no_markup(read):
    rest = "<ul><li>Ferries are <b>not</b> sailing.</li></ul>"
    rest += "<table><tr><td>Reopening</td><td>Called off</td></tr></table>"
    text = read("a.html", page(f"<article>{LAYOUTS['bare']}{rest}</article>", ENGLISH)).text
    assert text.endswith("\n\nFerries are not sailing.\n\nReopening\tCalled off")


def test_markdown_stays_as_it_is_and_its_front_matter_is_read(read):
    text = '---\r\ntitle: "Port shut"\r\ndate: 2024/3/5\r\n---\r\n# Port shut\r\n\r\nIt has **not** reopened.'
    assert read("a.md", text)[:4] == (text, "Port shut", None, "2024-03-05")


def make_pdf(*sheets, trailer=""):
    """Each sheet is a list of (y, size, text), or a drawing in PDF's own operators."""
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"]
    for sheet in sheets:
        drawing = (
            sheet
            if isinstance(sheet, str)
            else "".join(f"BT /F {size} Tf 72 {y} Td ({text}) Tj ET\n" for y, size, text in sheet)
        )
        objects.append(f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream")
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]"
            f"/Resources<</Font<</F 3 0 R>>>>/Contents {len(objects)} 0 R>>"
        )
    kids = " ".join(f"{5 + 2 * index} 0 R" for index in range(len(sheets)))
    objects[1] = f"<</Type/Pages/Count {len(sheets)}/Kids[{kids}]>>"
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R{trailer}>>\n%%EOF"


SCAN = "612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI"
LOCK = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -1/O<{'11' * 32}>/U<{'22' * 32}>>>"


def test_a_pdfs_sentences_run_on_over_lines_hyphens_and_pages(read):
    def sheet(number, *lines):
        return [(760, 9, "Harbour bulletin"), *lines, (30, 9, f"Page {number} of 2")]

    first = sheet(
        1,
        (700, 18, "Port stays shut"),
        (670, 12, "The harbour master said on Tuesday that the port had not re-"),
        (656, 12, "opened, and that the ferries which belong to the large state-"),
        (642, 12, "owned line that serves the islands would certainly not be"),
    )
    second = sheet(2, (700, 12, "sailing."), (672, 12, "A crane is expected."))
    content = read("a.pdf", make_pdf(first, second))
    assert content.text == (
        "Port stays shut\n\nThe harbour master said on Tuesday that the port had not reopened, and that the "
        "ferries which belong to the large state-owned line that serves the islands would certainly not be "
        "sailing.\n\nA crane is expected."
    )
    assert content.pages == (0, content.text.index("sailing"))


def test_chinese_lines_join_without_a_space_across_columns():
    lines = [Line("港务局表示，港口并", 60, 280, 700, 12, False), Line("未重开。", 320, 400, 100, 12, False)]
    assert running_text([lines, []]) == ("港务局表示，港口并未重开。", (0, 13))


def test_a_scanned_page_among_others_is_reported(read, capsys):
    assert read("a.pdf", make_pdf([(700, 12, "It is shut.")], SCAN)).text == "It is shut."
    assert "1 of 2 pages are images" in capsys.readouterr().err


def make_docx(*parts):
    document, file = docx.Document(), io.BytesIO()
    for part in parse_xml(f"<w:body {nsdecls('w')}>{''.join(parts)}</w:body>").getchildren():
        document.element.body.append(part)
    document.save(file)
    return file.getvalue()


def run(text, tag="t", settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:{tag} xml:space="preserve">{text}</w:{tag}></w:r>'


def test_a_word_file_reads_with_its_changes_accepted_and_its_tables(read):
    def row(*cells, settings=""):
        content = "".join(f"<w:tc><w:p>{run(cell)}</w:p></w:tc>" for cell in cells)
        return f"<w:tr><w:trPr>{settings}</w:trPr>{content}</w:tr>"

    content = make_docx(
        f"<w:p>{run('The port has ')}<w:del>{run('now ', 'delText')}</w:del><w:ins>{run('not ')}</w:ins>",
        f"<w:hyperlink>{run('reopened.')}</w:hyperlink>{run(' Hidden.', settings='<w:vanish/>')}</w:p>",
        "<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>",
        f"{run('A crane ')}<w:moveFrom>{run('Old')}</w:moveFrom></w:p>",
        f"<w:p><w:moveTo>{run('may come.')}</w:moveTo>{run('PAGE', 'instrText')}</w:p>",
        f"<w:tbl>{row('Ferries', 'Cancelled')}{row('Trains', 'Running', settings='<w:del/>')}</w:tbl>",
        f"<w:sdt><w:sdtContent><w:p>{run('港口未重开。')}</w:p></w:sdtContent></w:sdt>",
    )
    expected = "The port has not reopened.\n\nA crane may come.\n\nFerries\tCancelled\n\n港口未重开。"
    assert read("a.docx", content).text == expected


def zipped(name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


REFUSED = {
    "scan.pdf": (make_pdf(SCAN), "it is scanned"),
    "locked.pdf": (make_pdf([(700, 12, "Secret.")], trailer=LOCK), "locked with a password"),
    "cut.pdf": ("%PDF-1.4\n1 0 obj", "not a readable PDF"),
    "empty.pdf": ("", "not a readable PDF"),
    "cut.docx": (zipped("word/document.xml", "<w:doc"), "not a readable Word file"),
    "slides.pptx": (zipped("ppt/presentation.xml", "<p/>"), "other than Word's .docx"),
    "old.doc": (b"\xd0\xcf\x11\xe0", "old or password-protected"),
    "rtf.txt": (r"{\rtf1\ansi The port reopened.}", "this is RTF"),
    "mail": ("From: a@example.org\nSubject: Port\nMIME-Version: 1.0\n\nIt reopened.", "this is an e-mail"),
    "plain.eml": ("Subject: Port\n\nIt reopened.", "this is an e-mail"),
    "photo.png": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text, but image/png"),
    "link.txt": ("https://example.org/port-reopens\n", "only a link"),
    "app.html": ("<html><body><div id='root'></div><script>go()</script></body></html>", "has no article"),
    "blank.txt": (" \n", "the document is blank"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_read_says_why(read, name):
    content, message = REFUSED[name]
    with pytest.raises(HSANError, match=f"{name}: .*{message}"):
        read(name, content)


@pytest.mark.parametrize(
    ("module", "limit", "content"),
    [
        (documents, "MAX_DOCUMENT_BYTES", "Some text."),
        (pages, "MAX_PAGE_ELEMENTS", "<html><body><p>Some text.</p></body></html>"),
        (pdf, "MAX_PDF_PAGES", make_pdf([], [])),
        (word, "MAX_WORD_XML_BYTES", zipped("word/document.xml", "<w/>")),
    ],
    ids=["bytes", "elements", "pages", "unpacked"],
)
def test_limits(read, monkeypatch, module, limit, content):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(HSANError, match=r"limit (is|of) 1\b"):
        read("file", content)
