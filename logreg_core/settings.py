"""Every setting of a run, declared once. The controls and the command line are built from this."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any

from logreg_core.errors import InputError
from logreg_core.formatting import listed, quoted, short_number
from logreg_core.optimizers import OPTIMIZERS
from logreg_core.optimizers.base import Optimizer


@dataclass(frozen=True)
class Option:
    """The label, help text and allowed values of one setting."""

    label: str
    help: str
    limits: tuple[float, float] | None = None
    above_zero: bool = False
    whole: bool = False
    choices: Mapping[str, str] | None = None  # value → its label in the window
    live: bool = False  # applies to a run in progress; any other change starts a new run
    same_problem: bool = False  # the new run has the same rows, terms and cost

    def format(self, value: Any) -> str:
        """A value of this setting as text for display."""
        if self.choices:
            return self.choices[value]
        if isinstance(value, bool):
            return "yes" if value else "no"
        return "auto" if value is None else short_number(value)


def _setting(default: Any, label: str, text: str, **rules: Any) -> Any:
    """A field of `Settings`, with its `Option` in the metadata."""
    return field(default=default, metadata={"option": Option(label, text, **rules)})


@dataclass(frozen=True)
class Settings:
    """The validated settings of a run. An `alpha` or `epsilon` of None is chosen automatically."""

    alpha: float | None = _setting(
        None,
        "Learning rate α",
        "How far each step moves the weights against the gradient.",
        limits=(0, 10**9),
        above_zero=True,
        live=True,
    )
    epsilon: float | None = _setting(
        None,
        "Tolerance ε",
        "A model stops when one step changes its weights by less than this on average. "
        "0 turns that off.",
        limits=(0, 10**9),
        live=True,
    )
    max_steps: int = _setting(
        100_000,
        "Step limit",
        "A model stops after this many steps.",
        limits=(0, 10**9),
        whole=True,
        live=True,
    )
    threshold: float = _setting(
        0.5,
        "Threshold",
        "With two classes, the probability from which a row is predicted positive.",
        limits=(0.0001, 0.9999),
        live=True,
    )
    multiclass: str = _setting(
        "ovr",
        "Multiclass",
        "One model for each class against the rest, or one softmax model for all.",
        choices={"ovr": "One-vs-rest", "softmax": "Softmax"},
    )
    optimizer: str = _setting(
        "gd",
        "Optimizer",
        "How each step is computed from the gradient.",
        choices={name: each.label for name, each in OPTIMIZERS.items()},
        same_problem=True,
    )
    batch_size: int = _setting(
        32,
        "Batch size",
        "Rows in each update of mini-batch descent.",
        limits=(1, 10**9),
        whole=True,
        same_problem=True,
    )
    degree: int = _setting(
        1,
        "Degree",
        "Add polynomial terms up to this degree, for a nonlinear boundary.",
        limits=(1, 6),
        whole=True,
    )
    l2: float = _setting(
        0.0, "L2 penalty λ", "Shrinks every weight. It is 1/C in scikit-learn.", limits=(0, 10**9)
    )
    l1: float = _setting(
        0.0, "L1 penalty λ", "Shrinks weights, and sets the least useful to 0.", limits=(0, 10**9)
    )
    class_weight: str = _setting(
        "none",
        "Class weights",
        "Balanced makes each class count equally in the cost, however few rows it has.",
        choices={"none": "None", "balanced": "Balanced"},
    )
    init: str = _setting(
        "zeros",
        "Initial weights",
        "The weights at step 0.",
        choices={
            "zeros": "All zeros",
            "ones": "All ones",
            "uniform": "Random, 0 to 1",
            "normal": "Random, normal",
        },
        same_problem=True,
    )
    seed: int = _setting(
        0, "Seed", "Fixes the test split and a random start.", limits=(0, 2**32 - 1), whole=True
    )
    scale: bool = _setting(
        True,
        "Standardise features",
        "Give each term mean 0 and standard deviation 1 on the training rows.",
    )
    test_share: float = _setting(
        0.2, "Test share", "The share of rows kept out of training, to test on.", limits=(0, 0.9)
    )
    split: str = _setting(
        "stratified",
        "Split",
        "Stratified takes the test share from each class; shuffled takes it from all rows at once.",
        choices={"stratified": "Stratified", "shuffled": "Shuffled"},
    )
    missing: str = _setting(
        "drop",
        "Missing values",
        "Leave out rows that miss a feature in use, or impute the training median or mode.",
        choices={"drop": "Drop the row", "fill": "Impute"},
    )

    def __post_init__(self) -> None:
        for declared in fields(self):
            value = getattr(self, declared.name)
            if value is not None or declared.default is not None:
                object.__setattr__(self, declared.name, _validated(OPTIONS[declared.name], value))
        if self.optimizer_traits.uses_hessian and self.l1:
            raise InputError(
                f"The {self.optimizer_traits.label} optimizer needs a smooth cost, and the L1 "
                "penalty is not differentiable at 0. Use another optimizer, or the L2 penalty."
            )

    @property
    def optimizer_traits(self) -> Optimizer:
        """The declaration of the chosen optimizer."""
        return OPTIMIZERS[self.optimizer]

    @property
    def is_textbook(self) -> bool:
        """Whether training is on all the rows in their own units, as in a course exercise."""
        return not (self.scale or self.test_share)

    def differences(self, other: "Settings") -> list[str]:
        """The names of the settings whose values differ from those in `other`."""
        return [name for name in OPTIONS if getattr(self, name) != getattr(other, name)]

    def needs_new_run(self, earlier: "Settings") -> bool:
        """Whether the change from `earlier` means that training must start again."""
        return not all(OPTIONS[name].live for name in self.differences(earlier))

    def needs_new_problem(self, earlier: "Settings") -> bool:
        """Whether the change from `earlier` means that the `Problem` must be rebuilt."""
        changed = (OPTIONS[name] for name in self.differences(earlier))
        return not all(option.live or option.same_problem for option in changed)


OPTIONS: dict[str, Option] = {each.name: each.metadata["option"] for each in fields(Settings)}


def _validated(option: Option, value: Any) -> Any:
    """The value converted to the setting's type. Raises `InputError` if it is not allowed."""
    if option.choices:
        if value not in option.choices:
            allowed = listed(option.choices, last="or")
            raise InputError(f"{option.label} must be {allowed}, not {quoted(str(value))}.")
        return value
    if option.limits is None:
        if value not in (True, False):
            raise InputError(f"{option.label} must be True or False, not {quoted(str(value))}.")
        return bool(value)

    low, high = option.limits
    if not isinstance(value, Real):
        raise InputError(f"{option.label} must be a number, not {quoted(str(value))}.")
    number = float(value)
    if option.above_zero and number <= 0:
        rule = "greater than 0"
    elif not low <= number <= high:
        rule = f"at most {high:,}" if option.above_zero else f"between {low:,} and {high:,}"
    elif option.whole and not number.is_integer():
        rule = "a whole number"
    else:
        return int(number) if option.whole else number
    raise InputError(f"{option.label} must be {rule}, not {short_number(number)}.")


def parse_number(text: str, label: str, whole: bool = False) -> float:
    """Parse a number as people type it in any locale: 1e-3, 0.001, 0,001, 20%, 100,000."""
    typed = re.sub(r"[\s_']", "", text).replace("−", "-")
    if whole and re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", typed):
        typed = re.sub("[.,]", "", typed)
    elif re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", typed):
        raise InputError(
            f"{label}: {typed} could mean {typed.replace(',', '')} or {typed.replace(',', '.')}. "
            "Type it one of those ways."
        )
    try:
        number = float(typed.removesuffix("%").replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        example = "1000" if whole else "0.1 or 1e-3"
        raise InputError(f"{label} must be a number such as {example}, not {quoted(text)}.")
    return number / 100 if typed.endswith("%") else number


def parse_positive(text: str, label: str) -> float:
    """Parse a number that must be above 0, and of a size that is safe to compute with."""
    if not 1e-100 <= (number := parse_number(text, label)) <= 1e100:
        raise InputError(f"{label} must be a number above 0, not {quoted(text)}.")
    return number


def parse_setting(name: str, text: str) -> float | None:
    """Parse the value of a numeric setting. Empty text or "auto" gives the default."""
    if text.strip().lower() in ("", "auto"):
        default: float | None = getattr(Settings(), name)
        return default
    return parse_number(text, OPTIONS[name].label, OPTIONS[name].whole)
