"""From a file's bytes to UTF-8."""

import codecs
import io
import re
from functools import partial

import chardet

from logreg_core.data.encodings import ENCODINGS, LEGACY_ENCODINGS, decode_word
from logreg_core.data.source import DetectedFormat
from logreg_core.messages import InputError, quoted

_CHUNK_SIZE = 1 << 16
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")
# In Shift JIS, Big5 and GB 18030, a character's second byte can be ASCII punctuation, such as \.
_WORD = re.compile(rb"(?:[0-9A-Za-z\x80-\xff]|(?<=[\x80-\xff])[@-~])++")
_WORD_BYTES = 200
_SAMPLE_WORDS = 200


def as_utf8(data: bytes, encoding: str | None, detected_format: DetectedFormat) -> bytes:
    """The same text in UTF-8, which is what Polars parses. Records the encoding it finds."""
    is_named = encoding is not None
    encoding = detected_format.encoding = (
        _detect(data) if encoding is None else _codec_name(encoding)
    )
    if is_named or encoding in LEGACY_ENCODINGS:
        detected_format.sample_word = _sample_word(data)
    utf8 = _transcode(data, encoding)
    if control := _CONTROL.search(utf8, 0, 4096) or (0 in utf8 and _CONTROL.search(utf8)):
        line = _line_at(utf8, control.start())
        raise InputError(f"It is a binary file or a damaged one: line {line:,} has a control code.")
    if detected_format.sample_word and not is_named:
        word = quoted(decode_word(detected_format.sample_word, encoding), 30)
        detected_format.notes.append(
            f"The encoding looks like {ENCODINGS[encoding]}, which reads {word}. "
            "If that is wrong, name another."
        )
    return utf8.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")


def _detect(data: bytes) -> str:
    encoding = chardet.detect(
        data,
        max_bytes=len(data) + 1,  # the only letter beyond ASCII may be on the last line
        include_encodings=ENCODINGS,
        no_match_encoding=None,
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise InputError("It is a binary file, or text in an encoding that has to be named.")
    return encoding


def _codec_name(encoding: str) -> str:
    try:
        return codecs.lookup(io.TextIOWrapper(io.BytesIO(), encoding).encoding).name
    except (LookupError, ValueError):  # TextIOWrapper refuses codecs not for text, such as hex
        raise InputError(f"There is no encoding called {quoted(encoding)}.") from None


def _transcode(data: bytes, encoding: str) -> bytes:
    """The text in UTF-8, decoded in chunks so that the GIL is never held for long."""
    stream = io.BytesIO(data)
    chunks = codecs.iterdecode(iter(partial(stream.read, _CHUNK_SIZE), b""), encoding)
    try:
        if encoding not in ("ascii", "utf-8"):
            return b"".join(chunk.encode() for chunk in chunks)
        for _ in chunks:  # checked, but not copied
            pass
        return data
    except UnicodeError as error:
        where = ""
        if isinstance(error, UnicodeDecodeError):
            where = f" on line {_line_at(data, stream.tell() - len(error.object) + error.start):,}"
        title = ENCODINGS.get(encoding, encoding)
        raise InputError(f"It is not {title} text{where}. Try another encoding.") from None


def _line_at(data: bytes, offset: int) -> int:
    return data.count(b"\n", 0, offset) + 1


def _sample_word(data: bytes) -> bytes:
    """Of the first words beyond ASCII, the one that the encodings read in the most ways."""
    return max(
        dict.fromkeys(_words_beyond_ascii(data)[:_SAMPLE_WORDS]),
        key=lambda word: len({decode_word(word, each) for each in LEGACY_ENCODINGS}),
        default=b"",
    )


def _words_beyond_ascii(data: bytes) -> list[bytes]:
    """The words beyond ASCII in the first chunk that has any."""
    for start in range(0, len(data), _CHUNK_SIZE):
        if not data[start : start + _CHUNK_SIZE].isascii():
            words = _WORD.findall(data, start - _WORD_BYTES, start + _CHUNK_SIZE + _WORD_BYTES)
            return [word[:_WORD_BYTES] for word in words if not word.isascii()]
    return []
