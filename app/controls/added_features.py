"""Adding features such as a ratio, and taking them away again."""

from logreg_core.live.setup import Setup
from logreg_core.messages import listed

from ..dialogs.add_feature import AddFeatureDialog
from ..layouts import column, row
from ..state.lab import Session
from ..text import label
from ..view import View
from ..widgets import button


class AddedFeatures(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._add = button(
            "Add a feature…", "A ratio, product, sum, difference or logarithm", self._ask
        )
        self._remove = button(
            "Remove",
            "Remove the added features",
            lambda: session.change(Setup.without_added),
            "link",
        )
        self._names = label(muted=True, wrap=True)
        self.setLayout(column(row(self._add, None, self._remove), self._names))

    def show_setup(self) -> None:
        added = [
            column.name for column in self.session.prepared.setup.table.columns if column.formula
        ]
        self._names.setText(f"Added: {listed(added)}")
        self._names.setVisible(bool(added))
        self._remove.setVisible(bool(added))
        self._add.setEnabled(bool(self._sources()))

    def _sources(self) -> dict[int, str]:
        setup = self.session.prepared.setup
        usable = setup.table.usable_features(setup.task.target)
        columns = {
            n: setup.table.columns[n]
            for n in (*self.session.prepared.axes, *usable)
            if n is not None
        }
        return {
            n: each.name
            for n, each in columns.items()
            if each.kind == "number" and not each.formula
        }

    def _ask(self) -> None:
        dialog = AddFeatureDialog(self, self._sources())
        dialog.accepted.connect(
            lambda: self.session.change(lambda setup: setup.with_added(dialog.formula))
        )
        dialog.open()
