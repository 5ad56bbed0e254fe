"""The status line: what the run is doing, and why each model stopped."""

from app.state import Lab
from app.text import label, shortened, tooltip
from app.view import View
from app.widgets import column, holding, row
from logreg_core.analysis.wording import stops


class StatusLine(View):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.text = label(wrap=True)
        self.text.setAccessibleDescription("Status")
        self.setLayout(column(holding(row(self.text, margins=(12, 7, 12, 7)), "status")))
        self._has_had_frame = False

    def show_frame(self) -> None:
        self._has_had_frame |= self.lab.frame is not None
        sentence = self._sentence()
        self.text.setText(shortened(sentence, 360))
        self.text.setToolTip(tooltip(sentence) if len(sentence) > 360 else "")

    def _sentence(self) -> str:
        frame, activity = self.lab.frame, self.lab.activity
        if frame is None and activity == "finished":
            return "The run could not start. Press Reset to try again."
        if frame is None and not self._has_had_frame:
            return "Getting the engine ready. The very first time, compiling takes a few seconds."
        if frame is None or (activity == "paused" and not frame.lead.snapshot.step):
            return "Training." if activity == "training" else "Ready. Press Space to train."

        snapshot = frame.lead.snapshot
        if activity != "finished":
            doing = "Training." if activity == "training" else "Paused. Press Space to go on."
            return f"{doing} So far, {stops(snapshot)}" if any(snapshot.stopped) else doing
        ways = {"epsilon": "lower ε", "step_limit": "raise the step limit"}
        go_on = " or ".join(way for reason, way in ways.items() if reason in snapshot.stopped)
        return f"Training ended: {stops(snapshot)}" + (f" To go on, {go_on}." if go_on else "")
