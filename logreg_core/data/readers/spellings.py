"""How people write a missing value, a number and a date."""

import re

# Missing in any column. Compared in lower case.
MISSING = frozenset(
    ["", "na", "n/a", "nan", "null", "?", "<na>", "\\n"]
    + [f"#{error}" for error in ("n/a", "n/a n/a", "na", "nv", "div/0!", "value!", "ref!", "name?")]
    + [f"#{error}" for error in ("num!", "null!", "spill!", "calc!", "error!", "wert!", "valeur!")]
    + [f"err:{code}" for code in range(501, 540)]
)
# Missing among numbers, but a label among words.
NO_NUMBER = MISSING | {"none", "missing", "nil", "n.a.", "-", "--", "---", "–", "—", ".", ".."}

CURRENCY = r"(?:US|[RCA])?[$€£¥₹₽₩₺₪]|USD|EUR|GBP|CHF|JPY|INR|kr\.?|zł|Kč"
DATE = (
    r"^(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?(?:\d{4}|\d\d)|\d{4}[-/][01]\d"
    r"|\d\d?\.?[- ]\p{L}{3,9}\.?,?[- ]\d{2,4}|\p{L}{3,9}\.? \d\d?,? \d{4}|\d\d?:\d\d(?::\d\d)?)"
    r"(?:[T ,]+\d\d?:\d\d.*|\s?[AaPp][Mm])?$"
)

PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
LEADING_ZERO = re.compile(r"0[0-9]+")
# Beyond the limit of what could be measured, as in <2.5.
CENSORED = re.compile(r"([<>]=?|[≤≥])\s*(-?[0-9]*[.,]?[0-9]+)\s*[^0-9]{0,8}")
_VALUE = re.compile(
    rf"\W*({CURRENCY})?\W*\d[\d\W]*([eE][+-]?\d+|T[\d\W]+Z?|(?<=\s)\w{{1,4}}|°\w)?\W*"
)


def is_blank(cell: str) -> bool:
    """Whether a cell is empty, or a way to write that a number is missing."""
    return cell.lower() in NO_NUMBER


def is_value(cell: str) -> bool:
    """Whether a cell looks like a number or a date, in any format, and not like a name."""
    return len(cell) < 60 and _VALUE.fullmatch(cell) is not None
