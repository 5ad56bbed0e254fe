"""The overrides of how a file is read. "Automatic" says what the reader found."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from logreg_core.data.encodings import ENCODINGS, LEGACY_ENCODINGS, decode_word
from logreg_core.data.source import DECIMALS, NO_HEADER, SEPARATORS, DetectedFormat, ReadOptions
from logreg_core.messages import quoted

from ..layouts import column, framed, row
from ..text import label
from ..widgets import accessible, combo

_SCROLL_BAR_ROOM = 30
_FIELDS = {
    "sheet": ("Sheet", "Which sheet of the workbook to read"),
    "encoding": (
        "Encoding",
        "How the file's bytes stand for letters. Any other name can be typed.",
    ),
    "separator": ("Separator", "What parts one cell from the next"),
    "decimal": ("Decimal mark", "Whether one and a half is 1.5 or 1,5"),
    "header_row": ("Header row", "The line that holds the column names"),
}
_SWITCHES = {
    "skip_bad_lines": ("Skip bad lines", "Leave out lines with too many or too few cells"),
    "labels_as_typed": ("Keep labels as typed", "AA and Aa stay apart, and NA is a label"),
}


class ReadOptionsForm(QWidget):
    changed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._read_options = ReadOptions()
        self._boxes: dict[str, QComboBox] = {}
        self._fields: dict[str, QWidget] = {}
        for name, (title, tip) in _FIELDS.items():
            self._boxes[name] = combo(title, tip, partial(self._chosen, name))
            self._fields[name] = framed(
                column(label(title, muted=True), self._boxes[name], spacing=2)
            )
        self._boxes["encoding"].setEditable(True)
        self._switches = {
            name: accessible(QCheckBox(title), title, tip)
            for name, (title, tip) in _SWITCHES.items()
        }
        for name, switch in self._switches.items():
            switch.toggled.connect(partial(self._switched, name))
        self.setLayout(
            column(row(*self._fields.values()), row(*self._switches.values(), None, spacing=18))
        )

    def show_options(
        self, read_options: ReadOptions, found: DetectedFormat, is_pasted: bool
    ) -> None:
        self._read_options = read_options
        lines = range(1, 1 + len(found.first_lines))
        choices: dict[str, Mapping[Any, str]] = {
            "sheet": {name: name for name in found.sheets},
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
            for value, text in {
                **names,
                **({} if asked in (None, *names) else {asked: asked}),
            }.items():
                box.addItem(str(text), value)
            box.setCurrentIndex(0 if asked is None else box.findData(asked))
            box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + _SCROLL_BAR_ROOM)
            if edit := box.lineEdit():
                edit.setCursorPosition(0)  # or a long title shows only its end
        is_text = not found.sheets
        self._fields["sheet"].setVisible(not is_text)
        self._fields["encoding"].setVisible(is_text and not is_pasted)
        self._fields["separator"].setVisible(is_text)
        self._switches["skip_bad_lines"].setVisible(is_text)
        for name, switch in self._switches.items():
            switch.setChecked(getattr(read_options, name))

    def _switched(self, name: str, on: Any) -> None:
        if on != getattr(self._read_options, name):
            self._read_options = replace(self._read_options, **{name: on})
            self.changed.emit(self._read_options)

    def _chosen(self, name: str, position: int) -> None:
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
