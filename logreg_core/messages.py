"""The error that users are meant to read, and the small phrases that messages share."""

from collections.abc import Iterable


class InputError(ValueError):
    """Something the user gave cannot be used. The text names the cause and the way out."""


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
