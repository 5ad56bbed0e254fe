"""Controls for the features: those plotted, trained on and added."""

from functools import partial

from PySide6.QtWidgets import QRadioButton

from logreg_core.formatting import listed
from logreg_core.project import Setup

from ..dialogs.features import AddFeatureDialog, FeaturesDialog
from ..state.session import Session
from ..view import View
from ..widgets.basic import accessible, button, combo, label
from ..widgets.layouts import column, framed, row


class FeatureSection(View):
    """The sidebar section that chooses the features to plot and those to train on."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        set_x, set_y = partial(self._set_axis, 0), partial(self._set_axis, 1)
        self.x_axis = combo("Feature on the x axis", "The feature along the bottom", set_x)
        self.y_axis = combo("Feature on the y axis", "The feature up the side", set_y)
        self._features: tuple[int, ...] = ()
        self._y_row = framed(row(label("y", muted=True), self.y_axis, wide=1))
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
        self.on_chosen.clicked.connect(self._open_dialog)
        x_row = row(label("x", muted=True), self.x_axis, wide=1)
        choices = column(self.on_pair, self.on_chosen, spacing=2)
        self.setLayout(column(label("Features", "heading"), x_row, self._y_row, choices, spacing=5))

    def show_setup(self) -> None:
        setup, axes = self.session.setup, self.session.prepared.axes
        self._features = setup.usable_features
        titles = [setup.table.columns[feature].title for feature in self._features]
        for box, feature in zip((self.x_axis, self.y_axis), axes, strict=True):
            box.clear()
            box.addItems([*titles, "none: one feature"] if box is self.y_axis else titles)
            box.setCurrentIndex(len(titles) if feature is None else self._features.index(feature))
        for widget in (self._y_row, self.on_pair, self.on_chosen):
            widget.setVisible(len(titles) > 1)
        (self.on_pair if setup.on_pair else self.on_chosen).setChecked(True)
        count = "" if setup.on_pair else f"{len(setup.task.features):,} "
        noun = "feature" if count == "1 " else "features"
        self.on_chosen.setText(f"Train on {count}chosen {noun}…")

    def _set_axis(self, axis: int, position: int) -> None:
        feature = (*self._features, None)[position]
        self.session.change(lambda setup: setup.with_axis(axis, feature))

    def _open_dialog(self) -> None:
        setup = self.session.setup
        names = {feature: setup.table.columns[feature].name for feature in self._features}
        dialog = FeaturesDialog(self, names, setup.task.features)
        dialog.accepted.connect(lambda: self._train_on(dialog.chosen))
        dialog.rejected.connect(self.show_setup)
        dialog.open()

    def _train_on(self, features: tuple[int, ...] | None) -> None:
        self.session.change(lambda setup: setup.with_features(features))


class AddedFeatures(View):
    """The buttons that add and remove features computed from other columns."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        tip = "A formula such as a/b or log(a), or an interaction"
        self._add = button("Add a feature…", tip, self._open_dialog)
        remove = partial(session.change, Setup.without_added_features)
        self._remove = button("Remove", "Remove the added features", remove, "link")
        self._names = label(muted=True, wrap=True)
        self.setLayout(column(row(self._add, None, self._remove), self._names))

    def show_setup(self) -> None:
        table, interactions = self.session.table, self.session.setup.task.interactions
        added = [
            *(each.name for each in table.columns if each.formula),
            *map(table.name_of, interactions),
        ]
        self._names.setText(f"Added: {listed(added)}")
        self._names.setVisible(bool(added))
        self._remove.setVisible(bool(added))

    def _open_dialog(self) -> None:
        AddFeatureDialog(self, self.session, is_plotted=True).open()
