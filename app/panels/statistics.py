"""The Statistics tab. It describes the optimum, wherever the run has got to."""

from PySide6.QtGui import QGuiApplication, QResizeEvent
from PySide6.QtWidgets import QWidget

from logreg_core.analysis.statistics import Contrast, Statistics
from logreg_core.analysis.statistics_text import (
    STATISTICS_HEADINGS,
    contrast_described,
    fit_described,
    references_described,
    remarks_on,
    rows_described,
    statistics_table,
)
from logreg_core.analysis.wording import escape_formula, model_titles

from ..layouts import column, row
from ..state.lab import Session
from ..text import label
from ..view import View
from ..widgets import accessible, button, combo, refill
from .text_table import TextTable

_SHARE_FOR_NAMES = 0.45
_FIRST = "Term", "Odds ratio", "95% interval", "p"  # in a narrow window, the rest scroll


class StatisticsView(View):
    def __init__(self, session: Session, reference: QWidget) -> None:
        super().__init__(session)
        self._shown: tuple[Statistics, ...] | None = ()
        self._entries: list[tuple[Statistics, Contrast | None]] = []
        self.heading = label(name="heading", wrap=True)
        self.all_rows = button(
            "Use all rows",
            "Hold no rows back for testing",
            lambda: session.set(test_share=0),
            "link",
        )
        self.all_features = button(
            "Use all features",
            "Put every usable column in the model",
            lambda: session.change(lambda setup: setup.with_features(setup.usable_features)),
            "link",
        )
        self.copy = button("Copy", "Copy the table, for a spreadsheet", self._copy, "link")
        self.which = combo(
            "Statistics of", "Which class, against which", lambda _: self._show_entry()
        )
        self.table = accessible(
            TextTable(STATISTICS_HEADINGS), "Statistics", "For each term, in the data's own units"
        )
        header = self.table.horizontalHeader()
        for place, heading in enumerate(_FIRST):
            header.moveSection(header.visualIndex(STATISTICS_HEADINGS.index(heading)), place)
        self.remarks = label(wrap=True)
        self.caption = label(muted=True, wrap=True)
        top = row(self.heading, self.all_features, self.all_rows, self.copy, wide=0)
        parts = top, self.which, reference, self.remarks, self.table, self.caption
        self.setLayout(column(*parts, margins=(14, 12, 14, 10), spacing=8, tall=4))

    def show_setup(self) -> None:
        problem, usable = (
            self.session.prepared.problem,
            len(self.session.prepared.setup.usable_features),
        )
        used = len(problem.task.features)
        some = f", with {used:,} of {usable:,} features" * (used < usable)
        self.heading.setText(f"At the optimum, on {rows_described(problem)}{some}")
        self.all_features.setVisible(used < usable)
        self.all_rows.setVisible(problem.test.n_rows > 0)
        meaning = "An odds ratio is for one unit more of its term, with the others held."
        self.caption.setText(f"{meaning} {references_described(problem)}")

    def show_frame(self) -> None:
        found = self.session.optimum_task.statistics
        if found is self._shown:
            return
        self._shown, self._entries, titles = found, [], []
        for name, statistics in zip(
            model_titles(self.session.prepared.problem), found or (), strict=False
        ):
            for contrast in statistics.centred_contrasts or (None,):
                self._entries.append((statistics, contrast))
                titles.append(
                    contrast_described(contrast, self.session.prepared.problem)
                    if contrast
                    else f"{name}: withheld"
                )
        with_figures = (n for n, (_, contrast) in enumerate(self._entries) if contrast)
        if found:
            refill(self.which, titles, next(with_figures, 0))
        self._show_entry()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.table.fit_figures(_SHARE_FOR_NAMES)

    def _show_entry(self) -> None:
        problem, rows, remarks = self.session.prepared.problem, [], ["Working out the optimum…"]
        if self._entries:
            statistics, contrast = self._entries[self.which.currentIndex()]
            remarks = remarks_on(statistics, problem)
            if contrast:
                rows = statistics_table(contrast, statistics, problem)
                remarks.insert(0, fit_described(statistics))
        self.which.setEnabled(bool(self._entries))
        self.copy.setEnabled(bool(rows))
        self.remarks.setText("\n".join(remarks))
        self.table.show_rows(rows)
        self.table.fit_figures(_SHARE_FOR_NAMES)

    def _copy(self) -> None:
        rows = [(escape_formula(name), *figures) for name, *figures in self.table.texts.rows]
        QGuiApplication.clipboard().setText("\n".join(map("\t".join, [STATISTICS_HEADINGS, *rows])))
