"""The lines of the status strip: what the run is doing, why each model stopped, and its verdict."""

from collections.abc import Mapping
from dataclasses import dataclass

from logreg_core.analysis.polynomial_trial import BetterDegree
from logreg_core.analysis.remedies import Remedy, remedies
from logreg_core.analysis.statistics import Statistics
from logreg_core.analysis.statistics_text import separation_described
from logreg_core.analysis.verdict import Verdict, verdict_of
from logreg_core.analysis.wording import model_subjects, stops_described, why_stopped
from logreg_core.live.frame import Activity, Frame
from logreg_core.live.scene import PreparedSetup
from logreg_core.messages import counted, listed
from logreg_core.training.optimum import Optimum

_URGENCY = ("unstable", "short", "separable", "unknown", "converged")
_MOST_OWN_LINES = 3


@dataclass(frozen=True)
class StatusLine:
    text: str
    model: int | None = None  # whose marker to show
    remedies: tuple[Remedy, ...] = ()
    can_jump: bool = False


def starting_line(activity: Activity, prepared: PreparedSetup) -> StatusLine:
    """For a run that has not yet taken a step."""
    if not prepared.problem.can_train:
        then = "training goes on" if activity == "training" else "you can train"
        return StatusLine(f"Once there are training points of two classes, {then}.")
    return StatusLine("Training." if activity == "training" else "Ready. Press Space to train.")


def status_lines(
    activity: Activity,
    frame: Frame,
    prepared: PreparedSetup,
    optimum: Optimum | None,
    statistics: tuple[Statistics, ...] | None,
    better_degrees: Mapping[int, BetterDegree | None],
) -> list[StatusLine]:
    progress, settings = frame.main, prepared.setup.settings
    run, is_rewound = progress.snapshot, frame.tick < frame.end
    if activity == "paused" and is_rewound:
        where = f"step {run.step:,} of {progress.furthest.step:,}"
        return [
            StatusLine(
                f"Rewound to {where}. Train plays it on. A new setting branches off from here."
            )
        ]
    if activity == "paused" and not run.step and prepared.setup.start is not None:
        costs = listed((f"{cost:.4g}" for cost in run.costs), most=4)
        usual = Remedy("Use the usual start", {"init": settings.init})
        return [
            StatusLine(
                f"With your weights the cost is {costs}. Space descends; Ctrl+Z goes back.",
                remedies=(usual,),
            )
        ]
    if activity != "finished" and not run.step:
        return [starting_line(activity, prepared)]
    names = model_subjects(run.problem)
    verdicts = [verdict_of(run, progress.evaluation, optimum, n) for n in range(len(names))]

    def line(opening: str, model: int, marked: bool) -> StatusLine:
        verdict = verdicts[model]
        own = statistics[model] if statistics else None
        beside = separation_described(own, run.problem) if own else ""
        text = f"{opening} {verdict.sentence} {beside}".strip()
        if activity == "training":
            return StatusLine(text)
        can_jump = verdict.name in ("short", "unstable") and bool(
            optimum and optimum.attained[model]
        )
        better = better_degrees.get(model)
        found = tuple(remedies(verdict, run, settings, model, own, better, prepared.checks)[:2])
        text = " ".join([text, *(button_.reason for button_ in found if button_.reason)])
        return StatusLine(text, model if marked else None, found, can_jump)

    if activity != "finished":
        doing = "Training." if activity == "training" else "Paused."
        doing += f" So far, {stops_described(run)}" if any(run.stopped) else ""
        worth_saying = ("unstable", "separable") if activity == "training" else _URGENCY
        model = _most_urgent(verdicts, worth_saying)
        if model is None:
            return [StatusLine(doing)]
        return [line(f"{doing} {names[model]} –" if len(names) > 1 else doing, model, False)]

    if len(names) <= _MOST_OWN_LINES:
        openings = [
            f"{name if len(names) > 1 else 'The model'} {why_stopped(stopped or 'user', steps)}."
            for name, stopped, steps in zip(names, run.stopped, run.steps, strict=True)
        ]
        return [line(opening, n, len(names) > 1) for n, opening in enumerate(openings)]
    lines = [StatusLine(f"Training ended: {stops_described(run)}")]
    for kind in _URGENCY:
        if alike := [n for n, verdict in enumerate(verdicts) if verdict.name == kind]:
            more = counted(len(alike) - 1, "more model")
            others = f" (and {more} alike)" if len(alike) > 1 else ""
            first = next((n for n in alike if better_degrees.get(n)), alike[0])
            lines.append(line(f"{names[first]}{others} –", first, True))
    return lines


def _most_urgent(verdicts: list[Verdict], kinds: tuple[str, ...]) -> int | None:
    found = (n for kind in kinds for n, verdict in enumerate(verdicts) if verdict.name == kind)
    return next(found, None)
