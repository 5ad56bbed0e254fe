"""Numbers, names and lists as text for people."""

import re
import unicodedata
from collections.abc import Iterable

FORMULA_START = r"^\s*[-=+@]"
PLAIN_FIGURE = r"^[-+][0-9]*[.,]?[0-9]+([eE][-+]?[0-9]+)?$"


def counted(count: int, noun: str, plural: str = "") -> str:
    """ "1 row", "1,200 rows"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def quoted(text: str, longest: int = 60) -> str:
    """A user's text inside a one-line message."""
    line = " ".join(text.split())
    return f'"{line}"' if len(line) <= longest else f'"{line[: longest - 1]}…"'


def listed(items: Iterable[str], most: int = 8, last: str = "and") -> str:
    """ "a, b and c", cut short after `most` items."""
    words = list(items)
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def short_number(value: float) -> str:
    """A number as people type it: 0.01, 1e-5, 100000."""
    mantissa, _, exponent = f"{value:.12g}".partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def shortened(text: str, longest: int) -> str:
    """Cut in the middle, since long names often differ only at their ends."""
    tail = (longest - 1) // 3
    return (
        text if len(text) <= longest else f"{text[: longest - 1 - tail]}…{text[len(text) - tail :]}"
    )


def subscript(number: int) -> str:
    return "".join("₀₁₂₃₄₅₆₇₈₉"[int(digit)] for digit in str(number))


def escape_formula(text: str) -> str:
    """A user's text that a spreadsheet will not take for a formula."""
    is_formula = re.match(FORMULA_START, text) and not re.match(PLAIN_FIGURE, text)
    return f"'{text}" if is_formula or text.startswith('"') else text


def printable(text: str) -> str:
    """A user's text without control characters, which a terminal would obey."""
    return "".join("\ufffd" if unicodedata.category(char) == "Cc" else char for char in text)
