"""The controls for how a file is read."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from logreg_core.data import (
    DECIMALS,
    ENCODINGS,
    LEGACY_ENCODINGS,
    NO_HEADER,
    SEPARATORS,
    Origin,
    Pasted,
    ReadOptions,
    decode_word,
)
from logreg_core.formatting import quoted

from ..widgets.basic import accessible, combo, label
from ..widgets.layouts import column, framed

_SCROLL_BAR_ROOM = 30
_FIELDS = {
    "sheet": ("Sheet", "Which sheet of the workbook, or table of the zip file, to read"),
    "encoding": (
        "Encoding",
        "How the file's bytes stand for letters. Any other name can be typed.",
    ),
    "separator": ("Separator", "The character between cells"),
    "decimal": ("Decimal mark", "Whether one and a half is 1.5 or 1,5"),
    "header_row": ("Header row", "The line that holds the column names"),
}
_SWITCHES = {
    "skip_bad_lines": ("Skip bad lines", "Leave out lines with too many or too few cells"),
    "labels_as_typed": ("Keep labels as typed", "AA and Aa stay apart, and NA is a label"),
}


class ReadOptionsForm(QWidget):
    """The controls for a file's sheet, encoding, separator and other read options."""

    changed = Signal(object)  # the new `ReadOptions`

    def __init__(self) -> None:
        super().__init__()
        self._read_options = ReadOptions()
        self._boxes: dict[str, QComboBox] = {}
        self._fields: dict[str, QWidget] = {}
        for name, (title, tip) in _FIELDS.items():
            box = self._boxes[name] = combo(title, tip, partial(self._on_chosen, name))
            self._fields[name] = framed(column(label(title, muted=True), box, spacing=2))
        self._boxes["encoding"].setEditable(True)
        self._switches: dict[str, QCheckBox] = {}
        for name, (title, tip) in _SWITCHES.items():
            self._switches[name] = accessible(QCheckBox(title), title, tip)
            self._switches[name].toggled.connect(partial(self._on_toggled, name))
        self.setLayout(column(*self._fields.values(), *self._switches.values(), spacing=5))

    def show_origin(self, origin: Origin) -> None:
        """Show the options, with what was detected beside each that is automatic."""
        read_options, found = origin.read_options, origin.detected_format
        self._read_options, is_pasted = read_options, isinstance(origin.source, Pasted)
        lines = range(1, 1 + len(found.first_lines))
        choices: dict[str, Mapping[Any, str]] = {
            "sheet": {name: name for name in found.members or found.sheets},
            "encoding": _encoding_titles(found.sample_word),
            "separator": SEPARATORS,
            "decimal": DECIMALS,
            "header_row": {NO_HEADER: "none"} | {n: f"line {n}" for n in lines},
        }
        for name, box in self._boxes.items():
            asked, names = getattr(read_options, name), choices[name]
            detected = names.get(getattr(found, name)) if asked is None else None
            box.clear()
            box.addItem(f"Automatic: {detected}" if detected else "Automatic")
            for value, text in names.items():
                box.addItem(str(text), value)
            if asked not in (None, *names):
                box.addItem(str(asked), asked)
            box.setCurrentIndex(0 if asked is None else box.findData(asked))
            box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + _SCROLL_BAR_ROOM)
            if edit := box.lineEdit():
                edit.setCursorPosition(0)  # or a long title shows only its end
        is_text, is_workbook = found.format == "text", found.format == "workbook"
        has_encoding = not (is_pasted or is_workbook or found.format == "Parquet")
        self._fields["sheet"].setVisible(bool(found.members or found.sheets))
        self._fields["encoding"].setVisible(has_encoding)
        self._fields["separator"].setVisible(is_text)
        self._fields["header_row"].setVisible(is_text or is_workbook)
        self._switches["skip_bad_lines"].setVisible(is_text)
        for name, switch in self._switches.items():
            switch.setChecked(getattr(read_options, name))

    def _on_toggled(self, name: str, on: Any) -> None:
        if on != getattr(self._read_options, name):
            self._read_options = replace(self._read_options, **{name: on})
            self.changed.emit(self._read_options)

    def _on_chosen(self, name: str, position: int) -> None:
        box = self._boxes[name]
        value = box.itemData(position)
        if position and value is None:  # an encoding that was typed
            value = box.itemText(position).strip()
        read_options = replace(self._read_options, **{name: value})
        if name in ("sheet", "separator"):  # these make other columns
            read_options = replace(read_options, kinds={}, roles={})
        self.changed.emit(read_options)


def _encoding_titles(word: bytes) -> dict[str, str]:
    """Each encoding's title, with the sample word as that encoding reads it."""
    previewed = ["utf-8", *LEGACY_ENCODINGS] if word else []
    return ENCODINGS | {
        name: f"{ENCODINGS[name]}: {quoted(decode_word(word, name), 20)}" for name in previewed
    }
