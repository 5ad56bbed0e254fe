"""Which spellings are the same label, and the order that labels come in.

The order matters: a category's first level is its reference level, and the later of two classes
is the positive class.
"""

import re
import unicodedata
from collections.abc import Collection, Sequence
from decimal import Decimal

import numpy as np

from logreg_core.arrays import Indices, Vector

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+|\d*,(?!\d{3}$)\d+)([eE][+-]?\d{1,3})?", re.ASCII)
_BELOW, _ABOVE = "<=?|≤|under|below|less than|up to", ">=?|≥|over|above|more than"
_LEADING_NUMBER = re.compile(
    rf"(?:({_BELOW})|({_ABOVE}))?[ (\[$€£]*(-?\d{{1,18}}(?:,\d{{3}}(?!\d))*(?:\.\d+)?)", re.ASCII
)
_MAX_LEVELS_BY_MEANING = 20

LabelKey = Decimal | str
_NEGATING_PREFIX = re.compile("(?:not|non|no|un|in|im|ir|il|dis|nie|ne|не|[不未非无無불미비]) ?")
_NEGATING_SUFFIX = re.compile(r"(.{3,}?) ?(?:less|free|los|frei|s[ıiuü]z)")

# Each scale runs from low to high. Words joined by | have the same rank.
_SCALES = [
    {word: rank for rank, words in enumerate(scale.split(",")) for word in words.split("|")}
    for scale in (
        "none|no|absent,very low|vlow|minimal,low|lo|lower|mild|light|weak|minor|slight,"
        "below average,medium|med|mid|middle|moderate|average|normal|intermediate,above average,"
        "high|hi|higher|upper|severe|heavy|strong|major,very high|vhigh|very severe|extreme",
        "very small|xs,small|short,medium|med|mid,large|big|long|tall,very large|extra large|xl",
        "very poor|very bad,poor|bad,fair|average|ok,good,very good|better,excellent|best",
        "never,rarely|seldom,occasionally,sometimes,often|frequently,usually|very often,always",
        "strongly disagree,disagree,neutral,agree,strongly agree",
        "young|child,middle|middle aged|adult,old|senior|elderly",
        "first,second,third,fourth,fifth",
        "cold,cool,mild,warm,hot",
    )
]
UNUSED = -1  # the label of a row that has no class, or one that is left out


def word_set(words: str) -> frozenset[str]:
    """The words of a text, as a set."""
    return frozenset(words.split())


EVENTS = word_set(
    "case survived survive survival died death churn churned exited attrition default fraud spam "
    "passed admit admitted approved purchased bought clicked converted"
)
_NEGATIONS = word_set(
    "no not non never without nein nicht kein keine ohne nee niet geen nej ikke nei ei não nao "
    "sans pas nie ne nem hayır yok нет не όχι 否 いいえ なし 아니오 아니요"
)
_AFFIRMATIONS = word_set("ja da ano igen evet да ναι")  # those that sort before their "no"
_CONTROLS = word_set("control controls ctrl placebo baseline")
_NON_EVENTS = (
    _NEGATIONS
    | _CONTROLS
    | word_set("none false falsch faux falso neg negative absent normal healthy benign - −")
)


def tidy(text: str) -> str:
    """The text in Unicode form NFC, on one line, with no outer spaces."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def words_of(name: str) -> list[str]:
    """The words in a name, in lower case: PassengerId and passenger_id give the same two."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def label_key(label: str) -> LabelKey:
    """A key that is equal for labels differing only by case, spaces, Unicode form or 1 and 1.0."""
    text = unicodedata.normalize("NFKC", tidy(label)).casefold()
    if _NUMBER.fullmatch(text):
        return Decimal(text.replace(",", "."))
    return text.removesuffix(".") or text


def is_number(label: str) -> bool:
    """Whether a label is a plain number, such as 1 or 0.5."""
    return isinstance(label_key(label), Decimal)


def merge_spellings(
    spellings: Sequence[str], counts: Indices | Sequence[int], column: str
) -> tuple[tuple[str, ...], Vector]:
    """A column's ordered levels, each in its commonest spelling, and each spelling's level."""
    keys = [label_key(spelling) for spelling in spellings]
    names: dict[LabelKey, str] = {}
    for n in sorted(range(len(keys)), key=lambda n: (-counts[n], len(spellings[n]), spellings[n])):
        names.setdefault(keys[n], tidy(spellings[n]))
    key_of = {name: key for key, name in names.items()}
    levels = in_level_order(key_of, column)
    position = {key_of[level]: n for n, level in enumerate(levels)}
    return levels, np.array([position[key] for key in keys], float)


def in_level_order(labels: Collection[str], column: str) -> tuple[str, ...]:
    """Labels in natural order, or on their ordinal scale, with a non-event such as "no" first."""
    ordered = sorted(labels, key=_natural_key)
    if len(ordered) > _MAX_LEVELS_BY_MEANING:
        return tuple(ordered)
    if len(ordered) == 2:
        return event_last(ordered, column)
    if _are_numbered(ordered):
        return tuple(ordered)
    plain = {label: _lower_case_words(label) for label in ordered}
    texts = list(plain.values())
    if scale := _scale_of(texts):
        return tuple(sorted(ordered, key=lambda label: scale.get(plain[label], len(scale))))
    first = {a for a in texts if a in _CONTROLS or any(negates(a, b) for b in texts)}
    if not _AFFIRMATIONS.isdisjoint(texts):
        first |= _NEGATIONS
    return tuple(sorted(ordered, key=lambda label: plain[label] not in first))


def negates(label: str, other: str) -> bool:
    """Whether one lower-case label is the other with a negation, as "unpaid" is of "paid"."""
    if label != other and label.endswith(other):
        return bool(_NEGATING_PREFIX.fullmatch(label.removesuffix(other)))
    stem = _NEGATING_SUFFIX.fullmatch(label)
    return bool(stem and other.startswith(stem[1]) and not _NEGATING_SUFFIX.fullmatch(other))


def event_last(pair: Sequence[str], column: str) -> tuple[str, ...]:
    """Two labels with the event last. They keep their order if their words do not tell."""
    (a, b), is_numbered = map(_lower_case_words, pair), _are_numbered(pair)
    ranks = _event_ranks(a, b, column, is_numbered), _event_ranks(b, a, column, is_numbered)
    return tuple(pair if ranks[0] <= ranks[1] else pair[::-1])


def _lower_case_words(label: str) -> str:
    return " ".join(words_of(label)) or label


def _are_numbered(labels: Sequence[str]) -> bool:
    return all(_natural_key(label)[0] == 0 for label in labels)


def _event_ranks(label: str, other: str, column: str, is_numbered: bool) -> tuple[int, ...]:
    """Evidence that `label` rather than `other` is the event, strongest first."""
    words = label.split()
    is_negated = negates(label, other) or not _NEGATIONS.isdisjoint(words) or label == "n"
    is_non_event = label in _NON_EVENTS or any(len(w) > 1 and w in _NON_EVENTS for w in words)
    if is_numbered:
        return -is_negated, -is_non_event
    is_named = any(len(word) > 3 and label.startswith(word[:5]) for word in words_of(column))
    rank = _scale_of([label, other]).get(label, 0)
    return -is_negated, -is_non_event, rank, is_named, label in EVENTS


def _scale_of(labels: list[str]) -> dict[str, int]:
    """The ordinal scale that has the labels, apart from one such as "unknown". Empty if none."""
    needed = max(len(labels) - 1, min(len(labels), 3))
    best = max(_SCALES, key=lambda scale: sum(label in scale for label in labels))
    return best if sum(label in best for label in labels) >= needed else {}


def _natural_key(label: str) -> tuple[int, Decimal, int, tuple[str | int, ...], str]:
    """Sorts "<18" before "18-39", those before words, and "size 2" before "size 10"."""
    key = label_key(label)
    if isinstance(key, Decimal):
        return 0, key, 0, (), label
    parts = re.split(r"([0-9]{1,18})", key)
    natural = tuple(int(part) if n % 2 else part for n, part in enumerate(parts))
    if start := _LEADING_NUMBER.match(key):
        side = bool(start[2]) - bool(start[1])
        return 0, Decimal(start[3].replace(",", "")), side, natural, label
    return 1, Decimal(0), 0, natural, label
