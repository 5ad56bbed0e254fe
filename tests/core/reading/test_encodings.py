import random
import subprocess
import sys
from pathlib import Path

import pytest

from logreg_core import InputError, load
from tests.examples import cells_of

TRAPS = Path(__file__).parents[2] / "traps"
ROWS = "1.5,30,yes\n2.5,40,no\n"
PLAIN = "dose,age,cured\n" + ROWS * 4
FAR_DOWN = PLAIN + ROWS * 20_000  # beyond all that the detector looks at by default


@pytest.mark.parametrize(
    ("file", "names", "label", "title"),
    [
        ("turkish-cp1254", "yaş doz şehir sonuç", "başarılı", "Turkish"),
        ("polish-cp1250", "wiek dawka miejscowość wynik", "udało się", "Central European"),
        ("greek-cp1253", "ηλικία δόση περιοχή έκβαση", "ναι", "Greek"),
        ("korean-cp949", "나이 용량 지역 결과", "합격", "Korean"),
        ("big5-cp950", "年齡 劑量 地區 結果", "通過", "Traditional Chinese"),
    ],
)
def test_a_legacy_encoding_is_detected_and_named_in_a_note(file, names, label, title):
    table = load(TRAPS / f"{file}.csv")
    cells = cells_of(table)
    assert list(cells) == names.split()
    assert cells[names.split()[-1]][0] == label
    assert table.notes[0].startswith(f"The encoding looks like {title} (")


@pytest.mark.parametrize("word", ["é", "🙂", "Ω", "Ã©", "結果", "±×÷§¶"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_unicode_is_read_without_a_note(read, word, encoding):
    table = read(f"{PLAIN}3.5,50,{word}\n".encode(encoding))
    assert cells_of(table)["cured"][-1] == word
    assert not [note for note in table.notes if "encoding" in note]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accent_may_be_on_the_last_line(read, encoding):
    assert cells_of(read(f"{FAR_DOWN}3.5,50,café\n".encode(encoding)))["cured"][-1] == "café"


@pytest.mark.parametrize(
    ("text", "encoding", "word"),
    [
        (PLAIN.replace("dose", "Größe"), "cp1252", "Größe"),
        (f"{FAR_DOWN}3.5,50,café\n", "cp1252", "café"),
        (PLAIN.replace("yes", "décédé").replace(",", "|"), "cp1252", "décédé"),
        # The second bytes of 表, ー and 能 are the ASCII characters \, [ and \.
        (PLAIN.replace("yes", "データの表示が可能"), "cp932", "データの表示が可能"),
    ],
    ids=["name", "far down", "pipes", "ASCII second bytes"],
)
def test_the_note_quotes_a_whole_word_as_it_was_read(read, text, encoding, word):
    assert f'which reads "{word}". If that is wrong' in read(text.encode(encoding)).notes[0]


def test_the_note_prefers_a_word_that_would_show_a_wrong_guess(read):
    # é is the same byte in most Latin encodings, and ñ is not.
    table = read(PLAIN.replace("dose,age", "dé,año").encode("cp1252"))
    assert f'reads "{table.columns[1].name}"' in table.notes[0]


def test_a_named_encoding_gets_no_note(read):
    assert read(PLAIN.replace("dose", "Größe").encode("cp850"), encoding="cp850").notes == ()


@pytest.mark.parametrize(
    ("data", "encoding", "cause"),
    [
        (FAR_DOWN.encode() + b"3.5,50,caf\xe9\n", "utf_8", "not UTF-8 text on line 40,010"),
        (f"{PLAIN}3.5,50,été".encode()[:-1], None, "not UTF-8 text on line 10"),
        (PLAIN.encode("utf-16")[:-1], None, "not UTF-16 text"),
        (PLAIN.encode(), "klingon", 'no encoding called "klingon"'),
        (PLAIN.encode(), "hex", 'no encoding called "hex"'),
        (random.Random(0).randbytes(5000), None, "binary"),
        (FAR_DOWN.encode() + b"\0\n", None, "line 40,010 has a control code"),
    ],
    ids=["named", "cut short", "odd length", "unknown", "not for text", "binary", "NUL"],
)
def test_bytes_that_cannot_be_read_are_refused_and_never_replaced(read, data, encoding, cause):
    with pytest.raises(InputError, match=cause):
        read(data, encoding=encoding)


def test_the_list_of_encodings_loads_neither_polars_nor_the_detector():
    code = "import sys, logreg_core.data.source; print({'polars', 'chardet'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
