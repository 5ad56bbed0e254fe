"""Formatting of numbers, names and lists for display."""

import io
import math
import re
import shlex
import sys
import unicodedata
from collections.abc import Collection, Iterable
from decimal import Decimal
from itertools import islice

_NEGLIGIBLE = 1e-8
FORMULA_START = r"^\s*[-=+@]"
SIGNED_NUMBER = r"^[-+][0-9]*[.,]?[0-9]+([eE][-+]?[0-9]+)?$"


def counted(count: int, noun: str, plural: str = "") -> str:
    """A count with its noun in the singular or plural: "1 row", "1,200 rows"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def quoted(text: str, longest: int = 60) -> str:
    """Text in double quotes, on one line and cut to `longest` characters."""
    line = " ".join(text.split())
    return f'"{line}"' if len(line) <= longest else f'"{line[: longest - 1]}…"'


def listed(items: Iterable[str], most: int = 8, last: str = "and") -> str:
    """Items joined as "a, b and c", with those after the first `most` given as a count."""
    words = list(items)
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def numbered(noun: str, numbers: Collection[int], most: int = 5) -> str:
    """A noun with its first few numbers: "row 4", or "rows 4, 9 and 12 more"."""
    texts = [f"{number:,}" for number in islice(numbers, most)]
    texts += [f"{len(numbers) - most:,} more"] if len(numbers) > most else []
    return f"{noun}{'s' if len(numbers) > 1 else ''} {listed(texts)}"


def short_number(value: float) -> str:
    """A number as people type it: 0.01, 1e-5, 100000."""
    mantissa, _, exponent = f"{value:.12g}".partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def plain_number(value: float, digits: int = 4) -> str:
    """A number as a textbook prints it: 0.0000537, or if it is extreme 7.9 × 10⁻³¹."""
    rounded = Decimal(f"{value + 0.0:.{digits}g}")
    if not rounded.is_finite():
        return f"{value}".replace("-", "−")
    if -8 <= (power := rounded.adjusted()) < 12:
        return f"{rounded:f}".replace("-", "−")
    return f"{rounded.scaleb(-power).normalize():f} × 10{_superscript(power)}".replace("-", "−")


def plain_numbers(values: Iterable[float], digits: int = 4) -> list[str]:
    """Numbers of one kind, with "≈ 0" for any that is negligible beside the largest."""
    values = list(values)
    least = _NEGLIGIBLE * max(map(abs, values), default=0)
    return ["≈ 0" if 0 < abs(each) < least else plain_number(each, digits) for each in values]


def power_of_ten(exponent: float) -> str:
    """10 to this power, even where that is too small for a float."""
    if not -1e15 < exponent < -4:
        return plain_number(10**exponent, 3)
    whole = math.floor(exponent)
    return f"{min(10 ** (exponent - whole), 9.9):.1f} × 10{_superscript(whole)}"


def _superscript(number: int) -> str:
    return str(number).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))


def percent_text(share: float, decimals: int = 0) -> str:
    """A share as a percentage, with the digits to keep it from 0% and 100% unless it is those."""
    if math.isnan(share):
        return "–"
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    return f"{share:.{max(decimals, int(0 < min(share, 1 - share) < 0.1))}%}"


def p_text(p: float) -> str:
    """A p-value as journals print it: 0.43, 0.012 or < 0.001."""
    return "–" if math.isnan(p) else "< 0.001" if p < 0.001 else f"{p:.{3 if p < 0.1 else 2}f}"


def ratio_texts(*logs: float) -> list[str]:
    """Ratios, given by their logarithms, with enough decimals to tell the first from the others."""
    gap = min(
        (abs(each - logs[0]) for each in logs[1:] if not math.isnan(each)), default=abs(logs[0])
    )
    digits = 2 if gap > 0.03 or not gap else min(2 - math.floor(math.log10(gap * 3.3) + 1) + 1, 10)

    def text(log: float) -> str:
        if math.isnan(log) or abs(log) > 700:
            return "–" if math.isnan(log) else "∞" if log > 0 else "0"
        ratio = math.exp(log)
        if not 1e-4 <= ratio < 1e6:
            return re.sub(r"e\+?(-?)0?", r"e\1", f"{ratio:.1e}")
        size = math.floor(math.log10(ratio))
        return f"{ratio:,.{max(digits - max(size, -99 if size < -1 else 0) - (size < -1), 0)}f}"

    return [text(each) for each in logs]


def shortened(text: str, longest: int) -> str:
    """Text cut to `longest` characters in the middle, as long names often differ at their ends."""
    if len(text) <= longest:
        return text
    tail = (longest - 1) // 3
    return f"{text[: longest - 1 - tail]}…{text[len(text) - tail :]}"


def subscript(number: int) -> str:
    """A non-negative integer in subscript digits, such as ₁₂."""
    return "".join("₀₁₂₃₄₅₆₇₈₉"[int(digit)] for digit in str(number))


def escape_formula(text: str) -> str:
    """Text with an apostrophe in front if a spreadsheet would read it as a formula or a quote."""
    is_formula = re.match(FORMULA_START, text) and not re.match(SIGNED_NUMBER, text)
    return f"'{text}" if is_formula or text.startswith('"') else text


def shell_quoted(argument: str) -> str:
    """An argument as it is typed in this system's shell. Command Prompt needs double quotes."""
    posix = shlex.quote(argument)
    if sys.platform == "win32" and posix != argument:
        return '"{}"'.format(argument.replace('"', r"\""))
    return posix


def use_utf8_output() -> None:
    """Write UTF-8 to pipes and files, for which Windows would use a code page without α or ≥."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def printable(text: str) -> str:
    """Text with its control characters replaced, so that a terminal cannot act on them."""
    return "".join("\ufffd" if unicodedata.category(char) == "Cc" else char for char in text)
