"""What the large plots share: a key above, and a caption below."""

from PySide6.QtWidgets import QCheckBox

from app.plots.legend import Legend
from app.state.lab import Lab
from app.text import label
from app.view import View
from app.widgets import Part, column, described, row


class PlotView(View):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.legend = Legend()
        self.caption = label(muted=True, wrap=True)

    def lay_out(self, top: list[Part], *parts: Part, tall: int = 0) -> None:
        """`top` goes beside the key. `tall` is the one of `parts` that takes the spare room."""
        inset = (8, 0, 0, 0)
        header, caption = (
            row(self.legend, *top, wide=0, margins=inset),
            row(self.caption, margins=inset),
        )
        self.setLayout(
            column(header, *parts, caption, margins=(6, 9, 14, 8), spacing=4, tall=1 + tall)
        )

    def switch(self, text: str, name: str, tip: str) -> QCheckBox:
        box = described(QCheckBox(text), name, tip)
        box.setProperty("muted", True)
        box.clicked.connect(self.refresh)
        return box
