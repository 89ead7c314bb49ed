import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hsan.errors import HSANError
from hsan.files import read_table, read_text, text

ENGLISH = "The council met on Monday and agreed on the budget for the coming year.\n"


@pytest.fixture
def read(tmp_path):
    def read(content, encoding=None):
        (tmp_path / "a.txt").write_bytes(content)
        return read_text(tmp_path / "a.txt", encoding)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("document", ["港口重开", "官员否认。\r\n", "部长可能辞职，𠮷田说。"])
def test_short_chinese(read, document, encoding):
    assert read(document.encode(encoding)) == document


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize(
    "document",
    ["It’s shut", "café", "£5 or €6", "“No”—he said", "São Paulo’s mayor", ENGLISH * 4000 + "It’s shut"],
    ids=lambda text: text[:20],
)
def test_western(read, document, encoding):
    assert read(document.encode(encoding)) == document


@pytest.mark.parametrize(
    ("document", "encoding"),
    [
        ("港務局表示，港口並未重新開放。", "big5"),
        ("港は再開していないと当局は述べた。", "shift_jis"),
        ("항구는 재개되지 않았다.", "euc-kr"),
        ("Порт не открылся, сообщили власти.", "cp1251"),
        ("Przewodniczący zaprzeczył, że złożył rezygnację.", "cp1250"),
    ],
)
def test_other_encodings(read, document, encoding):
    assert read(document.encode(encoding)) == document


def test_a_little_chinese_after_much_english(read):
    document = ENGLISH * 20_000 + "官员否认港口已经重开。"
    assert read(document.encode("gb18030")) == document


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_a_damaged_byte_spoils_only_its_row(tmp_path, mark):
    good = "港口重开,官员否认。\n".encode()
    (tmp_path / "a.csv").write_bytes(mark + b"event,document\n" + good + b"caf\xe9,Shut.\n" + good)
    first, damaged, last = read_table(tmp_path / "a.csv")
    assert first.document == last.document == "官员否认。" and "line 3" in damaged.error


def test_a_guess_is_announced_and_can_be_overruled(read, capsys):
    assert read("It’s shut".encode("cp1252")) == "It’s shut"
    assert "read as cp1252, with '’s shut'" in capsys.readouterr().err
    assert read("港口重開".encode("big5"), "big5") == "港口重開"
    assert read("港口".encode("utf-8-sig"), "UTF8") == read("港口".encode()) == "港口"
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        (b"a", "klingon", "unknown encoding 'klingon'"),
        (b"a", "hex", "unknown encoding 'hex'"),
        (b"caf\xe9 noir", "utf-8", "not valid text"),
        (b"%PDF-1.7\n", None, "not text, but application/pdf"),
    ],
)
def test_refusals(read, content, encoding, message):
    with pytest.raises(HSANError, match=message):
        read(content, encoding)


def test_a_document_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(text, "MAX_DOCUMENT_CHARS", 4)
    assert read("港口重开".encode()) == "港口重开"
    with pytest.raises(HSANError, match="longer than the limit"):
        read(b"12345")


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.text(st.characters(codec="utf-8", min_codepoint=32), max_size=30), st.integers(1, 40))
def test_valid_utf8_is_never_taken_for_anything_else(tmp_path_factory, piece, repeats):
    path, document = tmp_path_factory.getbasetemp() / "any.txt", "A" + piece * repeats
    path.write_bytes(document.encode())
    assert read_text(path) == document
