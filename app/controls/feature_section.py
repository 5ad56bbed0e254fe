"""Which features are on the axes, and which the model learns from."""

from PySide6.QtWidgets import QRadioButton

from ..dialogs.features import FeaturesDialog
from ..layouts import column, framed, row
from ..state.lab import Session
from ..text import label
from ..view import View
from ..widgets import accessible, combo


class FeatureSection(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.across = combo(
            "Feature on the x axis", "The feature along the bottom", lambda n: self._put(0, n)
        )
        self.up = combo(
            "Feature on the y axis", "The feature up the side", lambda n: self._put(1, n)
        )
        self._offered: tuple[int, ...] = ()
        self._up_row = framed(row(label("y", muted=True), self.up, wide=1))
        self.on_pair = accessible(
            QRadioButton("Train on this pair"),
            "Train on this pair",
            "The model learns from the plotted features alone, so the plot shows all of it",
        )
        self.on_chosen = accessible(
            QRadioButton(),
            "Train on chosen features",
            "The model learns from any features you pick, and the plot shows a slice of it",
        )
        self.on_pair.clicked.connect(lambda: self._train_on(None))
        self.on_chosen.clicked.connect(self._ask)
        self.setLayout(
            column(
                label("Features", "heading"),
                row(label("x", muted=True), self.across, wide=1),
                self._up_row,
                column(self.on_pair, self.on_chosen, spacing=2),
                spacing=5,
            )
        )

    def show_setup(self) -> None:
        setup, axes = self.session.prepared.setup, self.session.prepared.axes
        self._offered = setup.usable_features
        titles = [setup.table.columns[feature].title for feature in self._offered]
        for box, feature in zip((self.across, self.up), axes, strict=True):
            box.clear()
            box.addItems(titles)
            box.addItems(["none: one feature"] * (box is self.up))
            box.setCurrentIndex(len(titles) if feature is None else self._offered.index(feature))
        for widget in (self._up_row, self.on_pair, self.on_chosen):
            widget.setVisible(len(titles) > 1)
        (self.on_pair if setup.on_pair else self.on_chosen).setChecked(True)
        count = "" if setup.on_pair else f"{len(setup.task.features):,} "
        noun = "feature" if count == "1 " else "features"
        self.on_chosen.setText(f"Train on {count}chosen {noun}…")

    def _put(self, axis: int, position: int) -> None:
        feature = (*self._offered, None)[position]
        self.session.change(lambda setup: setup.with_axis(axis, feature))

    def _ask(self) -> None:
        setup = self.session.prepared.setup
        names = {feature: setup.table.columns[feature].name for feature in self._offered}
        dialog = FeaturesDialog(self, names, setup.task.features)
        dialog.accepted.connect(lambda: self._train_on(dialog.chosen))
        dialog.rejected.connect(self.show_setup)
        dialog.open()

    def _train_on(self, features: tuple[int, ...] | None) -> None:
        self.session.change(lambda setup: setup.with_features(features))
