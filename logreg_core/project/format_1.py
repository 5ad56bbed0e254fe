"""The migration of a format-1 file to format 2."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logreg_core.project.experiment import Json

ArrayReader = Callable[[Any, type, int], NDArray[Any]]  # (array number, dtype, dimensions)

# Format 1 named tabs and check boxes by their titles in version 0.1.0.
_KEYS = {"0.5 lines": "class-boundaries", "test": "test-cost"}
_OPERATIONS = {"ratio": "/", "product": "*", "sum": "+", "difference": "-", "logarithm": "log"}
_RECORD_COLUMNS = "step", "cost", "lowest", "highest", "test_cost"
_OPTIMIZER_ARRAYS = {
    "minibatch": ["epochs"],
    "momentum": ["velocity"],
    "adam": ["first_moment", "second_moment", "updates"],
}


def upgrade(index: Json, array: ArrayReader) -> None:
    """Convert a format-1 index to format 2 in place, giving new keys values that keep results."""
    _rename(index, take="run", outlook="view_state", shelved="other_tables", runs="recordings")
    for column in index["columns"]:
        column |= {"missing_codes": [], "missing_texts": {}, "replacements": {}}
        column["is_confirmed"] = False
        if formula := column["formula"]:
            operands = [{"column": n} for n in formula[1]]
            column["formula"] = {"operation": _OPERATIONS[formula[0]], "operands": operands}
    for table in index["tables"]:
        table["file_width"] = 0
    for problem in index["problems"]:
        problem["keep_unseen"] = True
    for pin in index["pins"]:
        _rename(pin, take="run", from_race="is_automatic")
    for scene in index["scenes"]:
        _rename(scene, take="run", outlook="view_state")
        scene["figures"] = [{"what": what, "published": text} for what, text in scene["figures"]]
    for each in (index, *index["scenes"]):
        _upgrade_view_state(each["view_state"])
    for run in _runs_of(index):
        _rename(run, run="recording")
        run["task"] |= {"references": [], "drop_repeats": False}
    for each in (index, *index["scenes"]):
        if each["view_state"]["view"] == "statistics":
            _upgrade_statistics_view(each, index)
    for recording in index["recordings"]:
        optimizer = index["settings"][recording["moments"][0]["settings"]]["optimizer"]
        _upgrade_recording(recording, optimizer, array)


def add_optional_keys(index: Json) -> None:
    """Give the keys that a file may lack the values that leave its results as they were."""

    def fill(saved: Json, **defaults: Any) -> None:
        saved |= defaults | saved

    fill(index, kept_models=[])
    for column in index["columns"]:
        fill(column, original_name="", original_levels=[])
    for table in index["tables"]:
        fill(table, counts=None)
        for split in table["splits"]:
            fill(split, where=None)
    for each in (index, *index["scenes"]):
        fill(
            each["view_state"],
            workspace="learn",
            explain_view="overview",
            effect=None,
            row=None,
            new_row=[],
        )
    for run in _runs_of(index):
        fill(run["task"], interactions=[], where=None, test_where=None)
        fill(run, explain={})
        fill(
            run["explain"],
            firth=False,
            comparison=None,
            units=[],
            per_deviation=False,
            costs=[1, 1],
        )


def _runs_of(index: Json) -> list[Json]:
    return [
        *(each["run"] for each in (index, *index["pins"], *index["scenes"])),
        *index["other_tables"],
    ]


def _rename(saved: Json, **new_keys: str) -> None:
    saved.update({new: saved.pop(old) for old, new in new_keys.items()})


def _upgrade_view_state(saved: Json) -> None:
    def key(title: str) -> str:
        return _KEYS.get(title, title.lower().replace(" ", "-"))

    saved["view"], saved["panel"] = key(saved["view"]), key(saved["panel"])
    if saved["view"] == "rows":
        saved["view"], saved["panel"] = "boundary", "rows"
    saved["checked"] = list(map(key, saved.pop("ticked")))
    saved["speed"] = saved.pop("pace").lower().replace(",", "").removesuffix("/s")


def _upgrade_statistics_view(saved: Json, index: Json) -> None:
    """Show a scene of the Statistics tab as Coefficients in Explain, with the same features.

    The file's own view stays in Learn, since that decides which model the file predicts with.
    """
    view_state, run = saved["view_state"], saved["run"]
    view_state |= {"view": "boundary", "panel": "weights"}
    if saved is index:
        return
    view_state |= {"workspace": "explain", "explain_view": "coefficients"}
    if run["on_pair"] and run["axes"]:
        columns = [index["columns"][n] for n in index["tables"][run["table"]]["columns"]]

        def is_plotted(n: int) -> bool:
            formula = columns[n]["formula"]
            return n in run["axes"] or bool(
                formula and all(each["column"] in run["axes"] for each in formula["operands"])
            )

        run["task"]["features"] = list(filter(is_plotted, run["task"]["features"]))


def _upgrade_recording(saved: Json, optimizer: str, array: ArrayReader) -> None:
    """Split each checkpoint's one vector, and the table of cost records, into named arrays."""
    _rename(saved, moments="checkpoints")
    saved["path"] = array(saved["path"], float, 3)
    models, _, weights = saved["path"].shape
    columns = np.moveaxis(array(saved["records"], float, 3), 2, 0)
    saved["records"] = dict(zip(_RECORD_COLUMNS, columns, strict=True))

    names = ["theta", "steps", "cost", "mean_change", "last_rise", "halted", "cost_range"]
    names += ["gradient", *_OPTIMIZER_ARRAYS.get(optimizer, [])]
    per_weight = "theta", "gradient", "velocity", "first_moment", "second_moment"
    shapes = {"cost_range": (models, 2)} | dict.fromkeys(per_weight, (models, weights))
    vectors, saved["arrays"] = array(saved.pop("numbers"), float, 2), {}
    for name in names:
        shape = shapes.get(name, (models,))
        part, vectors = np.hsplit(vectors, [np.prod(shape)])
        saved["arrays"][name] = part.reshape(len(part), *shape)
