"""The size and noise of a generated table."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QWidget

from logreg_core.data.source import Shape
from logreg_core.messages import InputError, short_number
from logreg_core.settings import typed_number

from ..layouts import column, row
from ..number_edit import NumberEdit
from ..state.lab import Session
from ..text import label
from ..widgets import accessible


class ShapeControls(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.rows = accessible(NumberEdit(), "Number of rows", "How many rows to generate")
        self.noise = accessible(
            NumberEdit(), "Noise", "The deviation of the scatter added to each row"
        )
        self.rows.typed.connect(lambda text: self._regenerate("rows", text))
        self.noise.typed.connect(lambda text: self._regenerate("noise", text))
        rows = row(label("Rows"), None, self.rows), row(label("Noise"), None, self.noise)
        self.setLayout(column(*rows, spacing=4))
        self.hide()
        session.setup_changed.connect(self._show)

    @property
    def _shape(self) -> Shape | None:
        table = self.session.prepared.setup.table
        origin = None if table.is_edited else table.origin
        return origin.source if origin and isinstance(origin.source, Shape) else None

    def _show(self) -> None:
        if shape := self._shape:
            self.rows.show_text(f"{shape.rows:,.0f}")
            self.noise.show_text(short_number(shape.noise))
        self.setVisible(shape is not None)

    def _regenerate(self, name: str, text: str) -> None:
        try:
            value: Any = typed_number(text, name.capitalize(), whole=name == "rows")
        except InputError as error:
            self.session.report_error(error)
            return
        if shape := self._shape:
            self.session.open(replace(shape, **{name: value}))
