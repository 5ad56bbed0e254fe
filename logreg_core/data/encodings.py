"""The text encodings that are detected and offered, and how a word reads in each."""

# Keys are the names that `codecs.lookup` gives. Any change to the list moves the detector's
# answers for the other encodings too, so measure it with tests/benchmarks/encodings.py.
ENCODINGS = {
    "utf-8": "UTF-8",
    "cp1252": "Western (Windows-1252)",
    "mac-roman": "Western (Mac Roman)",
    "cp1250": "Central European (Windows-1250)",
    # Shares most Western letters, and wins some Western tables that Windows-1250 would garble.
    "iso8859-3": "South European (ISO 8859-3)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1253": "Greek (Windows-1253)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "big5hkscs": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (Windows-949)",
    "ascii": "ASCII",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16 LE",
    "utf-16-be": "UTF-16 BE",
    "utf-32": "UTF-32",
}
LEGACY_ENCODINGS = [name for name in ENCODINGS if not name.startswith(("utf", "ascii"))]


def decode_word(word: bytes, encoding: str) -> str:
    """The word as an encoding reads it, with � for whatever it cannot read or show."""
    text = word.decode(encoding, errors="replace")
    # The byte of "|" can end a two-byte character, so a word may run on into the next cell.
    cell = next((part for part in text.split("|") if not part.isascii()), text)
    return "".join(each if each.isprintable() or each == "\xa0" else "�" for each in cell)
