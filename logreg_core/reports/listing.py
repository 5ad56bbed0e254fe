"""The lines of `gradient_descent.py` and `textbook` that a run uses, with their values at a step.

Both come from the source: the lines are cut from it, and the values are noted by a copy of it that
takes one step.
"""

import ast
import inspect
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from logreg_core import gradient_descent
from logreg_core.data.blocks import rows_of
from logreg_core.data.problem import Problem
from logreg_core.settings import Settings
from logreg_core.textbook import optimizers
from logreg_core.training.run import Run
from logreg_core.training.snapshot import Recording, Snapshot

Span = tuple[int, int]  # of characters in a line
_WEIGHTS = {"w", "sample_weight"}
# The name of an optimizer's state in `textbook`, by its name in a checkpoint.
_STATE = {"velocity": "velocity", "first_moment": "mean", "second_moment": "square"}
_PASSED_ON = "theta", "X", "y", "projection"  # arguments whose values are not repeated
_SHOWN_NUMBERS = 3


class CodeLine(NamedTuple):
    """A line of the source, and the templates of the values that are shown beside it."""

    file: str
    number: int
    text: str
    about: str  # the docstring of its function
    unused: tuple[Span, ...] = ()  # the parts that have no effect with these settings
    templates: tuple[str, ...] = ()  # with a field for each value, by its index in the listing


class Listing:
    """An optimizer's loop, followed by each function that it needs with these settings."""

    def __init__(
        self, loop: Callable[..., Any], family: ModuleType, unused: frozenset[str]
    ) -> None:
        self._unused, self._n_values = unused, 0
        self.lines: list[CodeLine] = []
        self.parameters = list(inspect.signature(loop).parameters)
        # The family's functions take the place of the two-class ones, as in an exported script.
        modules = gradient_descent, optimizers, family
        self._functions = {name: each for m in modules for name, each in _functions_of(m).items()}
        self._called: list[str] = []  # by the function that is being listed
        copies, waiting = dict[str, str](), [loop.__name__]
        while waiting:
            if (name := waiting.pop()) not in copies:
                copies[name] = self._list(name, is_loop=not copies)
                waiting += self._called[::-1]
        step = copies.pop(loop.__name__)
        unlisted = (node for name, (_, node) in self._functions.items() if name not in copies)
        source = "\n".join([*map(ast.unparse, unlisted), *copies.values(), step])
        self._code = compile(source, "<listing>", "exec")

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(line.file for line in self.lines))

    def run(self, variables: dict[str, Any]) -> list[tuple[str, ...]]:
        """Take one step from these variables, and return the values beside each line."""
        texts: list[str | None] = [None] * self._n_values

        def note(index: int, value: Any) -> Any:
            texts[index] = texts[index] or _value_text(value)  # a line may run more than once
            return value

        with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError):  # after a divergence
            exec(self._code, {"np": np, "Array": Any, "Iterable": list, "_note": note, **variables})
        filled = ([each.format(*texts) for each in line.templates] for line in self.lines)
        return [tuple("" if "None" in each else each for each in some) for some in filled]

    def _list(self, name: str, is_loop: bool) -> str:
        """Add a function's lines, and return the source of a copy that notes their values."""
        self._module, function = self._functions[name]
        self._about, self._called = ast.get_docstring(function) or "", []
        arguments = [each.arg for each in function.args.args]
        defaults = [f"={ast.unparse(each)}" for each in function.args.defaults]
        defaults = [""] * (len(arguments) - len(defaults)) + defaults
        header = f"def {name}({', '.join(map(str.__add__, arguments, defaults))}):"
        found = re.finditer(r", (\w+)(=\w+)?", header)
        unused = tuple(each.span() for each in found if each[1] in self._unused)
        shown = [each for each in arguments if each not in {*self._unused, *_PASSED_ON}]
        templates, notes = self._named(["theta"] if is_loop else shown)
        self._add(function.lineno, header, unused=unused, templates=templates)
        if not is_loop:
            return "\n".join([header, f"    {notes}", *self._block(function.body[1:], 1)])
        # The variables hold the state at this step, so the code that sets it up is left out.
        loop = next(each for each in function.body if isinstance(each, ast.For))
        names = _names(loop.target)
        templates, more = self._named(["alpha"] if names == ["_"] else names)
        self._add_statement(loop, 1, templates)
        return "\n".join([notes, more, "for _ in [0]:", *self._block(loop.body, 2)])

    def _block(self, statements: list[ast.stmt], depth: int) -> Iterator[str]:
        """Add the lines of some statements, and yield those of their copy."""
        pad = "    " * depth
        for node in statements:
            match node:
                case ast.With(body=body):  # it only silences a warning
                    yield from self._block(body, depth)
                case ast.Assign(targets=[target]) | ast.AugAssign(target=target):
                    names = _names(target)
                    templates, notes = self._named(names, is_labelled=len(names) > 1)
                    self._add_statement(node, depth, templates)
                    yield f"{pad}{ast.unparse(node)}; {notes}"
                case ast.Return(value=ast.Tuple(elts=values)):
                    fields, copies = zip(*map(self._noted, values), strict=True)
                    self._add_statement(node, depth, fields)
                    yield f"{pad}return {', '.join(copies)}"
                case ast.Return(value=ast.expr() as value):
                    field, copy = self._noted(value)
                    self._add_statement(node, depth, (field,))
                    yield f"{pad}return {copy}"
                case ast.Expr(value=ast.Call(args=[value])):  # costs.append(…)
                    field, copy = self._noted(value)
                    self._add_statement(node, depth, (field,))
                    yield f"{pad}{copy}"
                case ast.For(target=target, iter=items, body=body):
                    templates, notes = self._named(_names(target))
                    self._add_statement(node, depth, templates)
                    yield f"{pad}for {ast.unparse(target)} in {ast.unparse(items)}[:1]:"
                    yield f"{pad}    {notes}"
                    yield from self._block(body, depth + 1)
                case ast.If(test=test, body=body) | ast.While(test=test, body=body):
                    template, copy = self._condition(test)
                    self._add_statement(node, depth, (template,))
                    yield f"{pad}{type(node).__name__.lower()} {copy}:"
                    yield from self._block(body, depth + 1)
                case _:
                    self._add_statement(node, depth, ())
                    yield f"{pad}{ast.unparse(node)}"

    def _noted(self, value: ast.expr | str) -> tuple[str, str]:
        """A template's field for an expression, and code that notes the expression's value."""
        index, self._n_values = self._n_values, self._n_values + 1
        code = value if isinstance(value, str) else ast.unparse(value)
        return f"{{{index}}}", f"_note({index}, {code})"

    def _named(self, names: list[str], is_labelled: bool = True) -> tuple[tuple[str, ...], str]:
        """A template for each variable, and a statement that notes their values."""
        noted = {name: self._noted(name) for name in names}
        templates = (f"{n} = {field}" if is_labelled else field for n, (field, _) in noted.items())
        return tuple(templates), "; ".join(code for _, code in noted.values())

    def _condition(self, test: ast.expr) -> tuple[str, str]:
        """The template and the code for a condition, with both sides of an inequality."""
        if not (isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.Lt | ast.Gt)):
            return self._noted(test)
        sign = "<" if isinstance(test.ops[0], ast.Lt) else ">"
        (left, left_code), (right, right_code) = map(self._noted, (test.left, *test.comparators))
        field, code = self._noted(f"{left_code} {sign} {right_code}")
        return f"{left} {sign} {right} is {field}", code

    def _add(self, number: int, text: str, **details: Any) -> None:
        file = self._module.__name__.removeprefix("logreg_core.").replace(".", "/")
        self.lines.append(CodeLine(f"{file}.py", number, text, self._about, **details))

    def _add_statement(self, node: ast.stmt, depth: int, templates: tuple[str, ...]) -> None:
        """Add a statement's lines, or its first if it opens a block, without their comments."""
        head = getattr(node, "test", None) or getattr(node, "iter", None) or node
        shift, spans = 4 * depth - node.col_offset, list(self._unused_spans(head))
        for number in range(node.lineno, (head.end_lineno or 0) + 1):
            text = _source_of(self._module).splitlines()[number - 1].partition("  #")[0]
            own = tuple((a + shift, b + shift) for line, a, b in spans if line == number)
            text = " " * shift + text if shift >= 0 else text[-shift:]
            self._add(
                number, text, unused=own, templates=templates if number == node.lineno else ()
            )

    def _unused_spans(self, node: ast.AST) -> Iterator[tuple[int, int, int]]:
        """Yield (line, start, end) for each part with no effect, and queue the functions in use."""
        match node:
            case ast.BinOp(left, ast.Add(), right) if self._is_zero(right):
                yield right.lineno, right.col_offset - len("+ "), node.end_col_offset or 0
                yield from self._unused_spans(left)
            case ast.BinOp(left, ast.Mult(), right) if self._is_one(left):
                yield left.lineno, left.col_offset, (left.end_col_offset or 0) + len(" *")
                yield from self._unused_spans(right)
            case ast.Call(ast.Name("soft_threshold"), [kept, amount]) if self._is_zero(amount):
                yield node.lineno, node.col_offset, kept.col_offset
                yield node.lineno, kept.end_col_offset or 0, node.end_col_offset or 0
                yield from self._unused_spans(kept)
            case ast.Call(function, arguments):
                yield from self._unused_spans(function)
                for each in arguments:
                    if self._is_zero(each) or self._is_one(each):
                        yield each.lineno, each.col_offset - len(", "), each.end_col_offset or 0
                    else:
                        yield from self._unused_spans(each)
            case ast.Name(name) if name in self._functions:
                self._called.append(name)
            case _:
                for child in ast.iter_child_nodes(node):
                    yield from self._unused_spans(child)

    def _is_zero(self, node: ast.expr) -> bool:
        match node:
            case ast.BinOp(left, ast.Mult() | ast.Div(), right):
                return self._is_zero(left) or self._is_zero(right)
            case ast.Call(ast.Name("penalty")):
                return {"l1", "l2"} <= self._unused
        return isinstance(node, ast.Name) and node.id in self._unused - _WEIGHTS

    def _is_one(self, node: ast.expr) -> bool:
        """Whether this is the sample weights, or some of them, and all are 1."""
        match node:
            case ast.Subscript(inner) | ast.Call(ast.Attribute(attr="reshape"), [inner, _]):
                return self._is_one(inner)
        return isinstance(node, ast.Name) and node.id in self._unused & _WEIGHTS


def listing_of(problem: Problem, settings: Settings) -> Listing:
    """The listing for a run's optimizer, model family, penalties and sample weights."""
    in_use = {"l1": problem.l1, "l2": problem.l2, **dict.fromkeys(_WEIGHTS, problem.is_weighted)}
    loop = settings.optimizer_traits.numpy_form
    if loop is optimizers.batch and not any(in_use.values()):
        loop = gradient_descent.gradient_descent
    unused = frozenset(name for name, value in in_use.items() if not value)
    return _cached_listing(loop, problem.family.numpy_form, unused)


_cached_listing = cache(Listing)


class StepValues:
    """Computes the values of a run's listing at any of its steps."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.listing = listing_of(problem, settings)
        self._problem, self._settings = problem, settings

    def is_for(self, run: Snapshot) -> bool:
        """Whether a run has the problem and the optimizer that this was made for."""
        return run.problem is self._problem and not run.settings.needs_new_run(self._settings)

    @cached_property
    def _constants(self) -> dict[str, Any]:
        problem, train = self._problem, self._problem.train
        share = train.n_rows / train.n_cases  # the listing divides by rows, and J by cases
        X = rows_of(train, np.arange(train.n_rows))
        constants = {"X": X, "l2": problem.l2 * share, "l1": problem.l1 * share, "projection": None}
        if self.listing.parameters[-1] not in ("alphas", "max_steps"):
            stepper = Run(problem, self._settings).stepper
            constants |= self._settings.optimizer_traits.numpy_arguments(stepper)
        return constants | {"cases": train.sample_weights.ravel()[: train.n_rows] * share}

    def at(self, run: Snapshot, recording: Recording, model: int) -> list[tuple[str, ...]]:
        """The values beside each line, for one model's step from `run`."""
        problem, constants = self._problem, self._constants
        labels = problem.labels[: problem.train.n_rows]

        def of_model(array: Any) -> Any:
            """One model's part of an array shaped like θ. Softmax has a column for each class."""
            by_score = array.reshape(run.theta.shape)
            return by_score.T if problem.family.is_joint else by_score[model]

        y = 1.0 * (labels[:, None] == np.array(problem.classes.positives))
        saved = recording.present.arrays
        return self.listing.run(
            {
                **constants,
                **run.rule._asdict(),
                **{name: of_model(saved[key]) for key, name in _STATE.items() if key in saved},
                "theta": of_model(run.theta),
                "y": y if problem.family.is_joint else y[:, model],
                "w": problem.class_weights[model, labels] * constants["cases"],
                "m": len(labels),
                "epoch": run.steps[model],
                "t": run.steps[model] + 1,
            }
        )


@cache
def _source_of(module: ModuleType) -> str:
    return inspect.getsource(module)


@cache
def _functions_of(module: ModuleType) -> dict[str, tuple[ModuleType, ast.FunctionDef]]:
    nodes = ast.parse(_source_of(module)).body
    return {node.name: (module, node) for node in nodes if isinstance(node, ast.FunctionDef)}


def _names(target: ast.expr) -> list[str]:
    return [each.id for each in ast.walk(target) if isinstance(each, ast.Name)]


def _value_text(value: Any) -> str:
    """A number, the start of a vector, or the shape of a matrix with the start of its first row."""
    if isinstance(value, bool | np.bool_ | int | range):
        return str(value)
    if isinstance(value, list):
        return f"a list of {len(value)}"
    array = np.asarray(value)
    if array.ndim == 0:
        number = 0.0 if abs(value) < 1e-14 else float(value)  # or rounding error would show
        return f"{number:.{3 if abs(number) < 0.1 else 4}g}".replace("e-0", "e-")
    if array.ndim == 2:
        return f"{len(array)}×{array.shape[1]}: {_value_text(array[0])} …"
    shown = [_value_text(each) for each in array[:_SHOWN_NUMBERS].tolist()]
    return f"[{', '.join(shown)}{', …' if len(array) > _SHOWN_NUMBERS else ''}]"
