"""The Code tab: the lines of NumPy that the current settings use, with this step's values."""

from collections.abc import Callable

from logreg_core.errors import ProgressCallback
from logreg_core.formatting import listed
from logreg_core.reports import StepValues
from logreg_core.training import Recording, Snapshot

from ..controls.selection import ModelChoice
from ..state.jobs import LatestResult
from ..state.session import Session
from ..view import TextView
from ..widgets.basic import button, label
from ..widgets.layouts import column, hidden_when_presenting, row, scrolling
from ..widgets.listing import CodeListing
from ..widgets.theme import theme

_MARGINS = 14, 9, 6, 8
_QUICK_EFFORT = 200_000  # cells times weights; a smaller step is computed on the GUI thread
_MAX_CELLS = 20_000_000  # the values need a second copy of X
_Request = tuple[StepValues, Snapshot, Recording, int]
_Values = tuple[int, list[tuple[str, ...]]]  # a step, and the values of each line


class CodeView(TextView):
    """The Code tab. Its button calls `check_my_code`."""

    def __init__(self, session: Session, check_my_code: Callable[[], object] | None = None) -> None:
        super().__init__(session)
        self.heading, self.caption = label(name="heading", wrap=True), label(muted=True, wrap=True)
        self.listing = CodeListing("Code listing", self._room_for_listing)
        self._values: LatestResult[_Request, _Values] = LatestResult(
            session.jobs, _values_at, self.refresh
        )
        top = row(self.heading, ModelChoice(session, "Code of", under_softmax=False), wide=0)
        if check_my_code:
            tip = "Compare your own cost and gradient, in a Python file, with these"
            top.addWidget(
                hidden_when_presenting(button("Check my code…", tip, check_my_code, "link"))
            )
        body = scrolling(column(self.listing, hidden_when_presenting(self.caption), None))
        self.setLayout(column(top, body, margins=_MARGINS, tall=1))

    def show_setup(self) -> None:
        problem = self.session.problem
        self._steps = StepValues(problem, self.session.settings)
        listing = self._steps.listing
        if listing.lines is not self.listing.lines:
            self.listing.show_lines(listing.lines)
        notes = [f"From {listed(listing.files)}."]
        if any(line.unused for line in listing.lines):
            notes.append("The faint parts have no effect with these settings.")
        if self._cells > _MAX_CELLS:
            notes.append("This table is too large to show the values.")
        elif self.session.settings.optimizer_traits.uses_batches:
            notes.append("The values are those of the epoch's first batch.")
        elif problem.family.is_joint:
            notes.append("Each matrix shows its shape and first row, with a column for each class.")
        self.caption.setText(" ".join(notes))

    def show_text(self) -> None:
        frame, model, found = self.session.frame, self.session.selection.model, None
        if frame and self._steps.is_for(frame.main.snapshot) and self._cells <= _MAX_CELLS:
            request = self._steps, frame.main.snapshot, frame.main.recording, model
            is_quick = self._cells * self.session.problem.weights_per_model < _QUICK_EFFORT
            found = self._values.result((self._steps, model), request, is_quick)
        self.listing.show_values(found[1] if found else ())
        if frame is None or found is None:
            self.heading.setText("One step")
        elif frame.main.snapshot.stopped[model]:
            self.heading.setText(f"Stopped at step {found[0]:,}")
        else:
            self.heading.setText(f"Step {found[0]:,} to {found[0] + 1:,}")

    def _room_for_listing(self) -> int:
        scroll_bar = round(14 * theme().zoom)
        return self.width() - _MARGINS[0] - _MARGINS[2] - scroll_bar

    @property
    def _cells(self) -> int:
        return self.session.problem.train.x.size


def _values_at(request: _Request, on_progress: ProgressCallback) -> _Values:
    steps, run, recording, model = request
    return run.steps[model], steps.at(run, recording, model)
