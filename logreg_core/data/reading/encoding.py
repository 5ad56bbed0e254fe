"""From a file's bytes to UTF-8."""

import math
import re

import charset_normalizer

from logreg_core.data.source import Findings
from logreg_core.messages import InputError, quoted

ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1251", "gb18030", "cp932"]
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")


def as_utf8(data: bytes, encoding: str | None, findings: Findings) -> bytes:
    """The same text in UTF-8, which is what Polars parses. The encoding goes in `findings`."""
    if encoding is None:
        evidence = data[:4096] if data.isascii() else data  # more ASCII would tell it no more
        # It judges by how much like prose a text is, which would drop valid UTF-8 that is a table.
        matches = charset_normalizer.from_bytes(
            evidence, cp_isolation=ENCODINGS, threshold=math.inf
        )
        match = min(matches, key=lambda each: each.encoding != "utf_8", default=None)
        if match is None:
            raise InputError("It is a binary file, or text in an encoding that has to be named.")
        encoding = match.encoding
        text = "" if encoding == "utf_8" else str(match)
        if not encoding.startswith("utf"):
            findings.notes.append(
                f"The encoding looks like {encoding}. If letters are wrong, name another."
            )
    else:
        try:
            text = data.decode(encoding)
        except LookupError:
            raise InputError(f"There is no encoding called {quoted(encoding)}.") from None
        except UnicodeError:
            raise InputError(f"It is not {encoding} text. Try another encoding.") from None
    findings.encoding = encoding
    utf8 = data if encoding == "utf_8" else text.encode(errors="replace")
    if control := _CONTROL.search(utf8, 0, 4096) or (0 in utf8 and _CONTROL.search(utf8)):
        line = utf8.count(b"\n", 0, control.start()) + 1
        raise InputError(f"It is a binary file or a damaged one: line {line:,} has a control code.")
    return utf8.removeprefix("\ufeff".encode()).removesuffix(b"\x1a")
