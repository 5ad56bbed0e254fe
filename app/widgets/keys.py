"""The names of keys as this platform writes them, and alternatives to keys that a MacBook lacks."""

import re
import sys

from PySide6.QtGui import QKeySequence

_ALTERNATIVES = {"F11": "Ctrl+Shift+F", "PgDown": "N", "PgUp": "P", "Del": "Backspace"}
_IN_BRACES = re.compile(r"\{([^{}]+)\}")


def key_sequences(*keys: str) -> list[QKeySequence]:
    """The shortcuts for these keys and their alternatives. A Mac names the alternative first."""
    alternatives = [_ALTERNATIVES[key] for key in keys if key in _ALTERNATIVES]
    ordered = [*alternatives, *keys] if sys.platform == "darwin" else [*keys, *alternatives]
    return [QKeySequence(key) for key in ordered]


def key_name(sequence: QKeySequence) -> str:
    """A shortcut as this platform writes it: Ctrl+P, or on a Mac ⌘P."""
    return sequence.toString(QKeySequence.SequenceFormat.NativeText)


def with_keys(text: str) -> str:
    """The text with each key in braces, such as {Ctrl+P}, named as on this platform."""
    return _IN_BRACES.sub(lambda key: key_name(key_sequences(key[1])[0]), text)
