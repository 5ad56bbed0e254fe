"""What the large plots share: a key above, and a caption below."""

from PySide6.QtWidgets import QCheckBox

from ..layouts import Part, column, hidden_when_presenting, row
from ..state.lab import Session
from ..text import label
from ..view import View
from ..widgets import accessible
from .legend import Legend, LegendEntry


class PlotView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.legend = Legend(self)
        self.legend.hide()
        self.caption = label(muted=True, wrap=True)
        self.explanation = ""

    @property
    def legend_entries(self) -> list[LegendEntry]:
        return self.legend.entries

    def explain(self, explanation: str, hint: str = "") -> None:
        """A `hint` is on how to use the view, so an exported picture leaves it out."""
        self.explanation = explanation
        self.caption.setText(f"{explanation} {hint}".strip())

    def lay_out(self, top: list[Part], *parts: Part, tall: int = 0) -> None:
        """`top` goes beside the key. `tall` is the one of `parts` that takes the spare room."""
        self.legend.show()
        inset = (8, 0, 0, 0)
        header, caption = (
            row(self.legend, hidden_when_presenting(row(*top)), wide=0, margins=inset),
            row(self.caption, margins=inset),
        )
        self.setLayout(
            column(header, *parts, caption, margins=(6, 9, 14, 8), spacing=4, tall=1 + tall)
        )

    def switch(self, text: str, name: str, tip: str) -> QCheckBox:
        box = accessible(QCheckBox(text), name, tip)
        box.setProperty("muted", True)
        box.clicked.connect(self.refresh)
        return box
