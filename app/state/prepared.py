"""What is computed from a Setup: its problem, its data checks and the planes to plot it on."""

from dataclasses import dataclass, replace

from logreg_core.data import (
    UNUSED,
    Check,
    Problem,
    Table,
    build_problem,
    check_features,
    classes_and_labels,
    evenly_covered,
    run_checks,
)
from logreg_core.errors import InputError
from logreg_core.model import centring_of
from logreg_core.plotting import Axes, Pair, Plane, informative_pairs, plane_of
from logreg_core.project import SavedRun, Setup, default_axes
from logreg_core.training import step_rule

_PANELS = 6  # the most that "All pairs" shows


@dataclass(frozen=True, eq=False)
class PreparedSetup:
    """A setup with its problem, its plane, its best pairs of features and its data checks."""

    setup: Setup
    plane: Plane
    pairs: tuple[Pair, ...]  # the panels of "All pairs"
    checks: tuple[Check, ...] = ()  # of a user's own table

    @property
    def problem(self) -> Problem:
        return self.plane.problem

    @property
    def axes(self) -> Axes:
        assert self.setup.axes is not None
        return self.setup.axes

    def has_problem_of(self, setup: Setup) -> bool:
        """Whether `setup` would build the same problem as this one."""
        return (
            setup.table is self.setup.table
            and setup.trained_task == self.problem.task
            and not setup.settings.needs_new_problem(self.setup.settings)
        )

    def continues(self, earlier: "PreparedSetup") -> bool:
        """Whether the run of `earlier` can go on under this setup without restarting."""
        is_alike = self.problem is earlier.problem and self.setup.start is earlier.setup.start
        return is_alike and not self.setup.settings.needs_new_run(earlier.setup.settings)

    def refits(self, earlier: "PreparedSetup") -> bool:
        """Whether this differs from `earlier` in a penalty or the degree, and in nothing else."""
        setup, before = self.setup, earlier.setup
        changed = {*setup.settings.differences(before.settings)}
        is_same_task = (setup.table, setup.trained_task) == (before.table, before.trained_task)
        return is_same_task and bool(changed) and changed <= {"l1", "l2", "degree"}


def prepare(
    setup: Setup, earlier: PreparedSetup | None = None, problem: Problem | None = None
) -> PreparedSetup:
    """Prepare a setup, reusing what still applies of `earlier`, and `problem` if it is given."""
    check_features(setup.table, setup.task)
    if earlier and _pair_ranking_key(earlier.setup) == _pair_ranking_key(setup):
        pairs = earlier.pairs
    elif setup.table.is_canvas:
        pairs = ()
    else:
        pairs = tuple(informative_pairs(setup.table, setup.plotted_task, setup.settings)[:_PANELS])

    axes = setup.axes or default_axes(setup, pairs)
    setup = replace(setup, axes=axes)
    if problem is None and earlier and earlier.has_problem_of(setup):
        problem = earlier.problem
    if earlier and problem is earlier.problem and axes == earlier.axes:
        prepared = PreparedSetup(setup, earlier.plane, pairs)
    else:
        prepared = _with_plane(setup, problem or _problem_of(setup), pairs)
    if earlier and (earlier.setup.table, earlier.setup.task) == (setup.table, setup.task):
        return replace(prepared, checks=earlier.checks)
    checks = run_checks(setup.table, setup.task) if setup.table.is_users_own else ()
    return replace(prepared, checks=checks)


def prepare_new(setup: Setup) -> PreparedSetup:
    """Prepare a newly read table, on a pair of features if all of them cannot be trained on."""
    try:
        return prepare(setup)
    except InputError:  # as with too many terms, or no complete row
        if setup.on_pair:
            raise
        return prepare(setup.with_features(None))


def prepare_saved(saved_run: SavedRun, earlier: PreparedSetup | None = None) -> PreparedSetup:
    """Prepare a saved run's setup, with the problem that its recording was trained on."""
    problem = saved_run.recording.problem if saved_run.recording else None
    return prepare(saved_run.setup, earlier, problem)


def prepare_edited(earlier: PreparedSetup, edited: Table) -> PreparedSetup:
    """Prepare a table edited by hand, keeping the earlier preprocessing and pairs."""
    setup, preprocessing = replace(earlier.setup, table=edited), earlier.problem.preprocessing
    problem = build_problem(edited, setup.trained_task, setup.settings, preprocessing=preprocessing)
    return _with_plane(setup, problem, earlier.pairs)


def _with_plane(setup: Setup, problem: Problem, pairs: tuple[Pair, ...]) -> PreparedSetup:
    assert setup.axes is not None
    # These are slow on a big table, so their caches are filled here, off the GUI thread.
    _ = (
        problem.max_curvature,
        problem.positions,
        problem.terms.to_own_units,
        centring_of(problem).from_trained,
        problem.references,
        step_rule(problem, setup.settings),
    )
    return PreparedSetup(setup, plane_of(problem, setup.axes), pairs)


def _problem_of(setup: Setup) -> Problem:
    """Build the problem. A canvas with under two classes is scaled as if evenly covered."""
    table, task, preprocessing = setup.table, setup.trained_task, None
    if table.is_canvas and len(set(classes_and_labels(table, task)[1].tolist()) - {UNUSED}) < 2:
        preprocessing = build_problem(evenly_covered(table), task, setup.settings).preprocessing
    return build_problem(table, task, setup.settings, preprocessing=preprocessing)


def _pair_ranking_key(setup: Setup) -> tuple[object, ...]:
    settings = setup.settings
    return setup.table, setup.plotted_task, settings.seed, settings.test_share, settings.split
