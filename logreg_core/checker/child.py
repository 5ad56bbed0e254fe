"""The script that runs a user's file in a process of its own. It imports only NumPy.

    python child.py FOLDER

FOLDER holds request.json and arrays.npz. The answer goes to result.json there, so nothing that
the user's code prints can mix with it.
"""

import ctypes
import inspect
import json
import os
import runpy
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Json = dict[str, Any]
GRACE_SECONDS = 5  # after the time limit, for the process to start and to answer
_MAX_VALUES = 100_000


class UsersFile:
    """A user's Python file, loaded as a module so that its `__main__` block does not run."""

    def __init__(self, path: Path) -> None:
        self.path, self.lines = path, list[str]()
        self.functions: dict[str, Callable[..., Any]] = {}
        self.lambdas: dict[str, inspect.Parameter] = {}  # the fourth argument, where there is one
        self.changed: dict[str, set[str]] = {}  # the arguments that each function has changed

    def load(self) -> None:
        source = self.path.read_bytes()
        self.lines = [line.decode(errors="replace") for line in source.splitlines()]
        module = sys.modules["checked_file"] = ModuleType("checked_file")
        module.__file__ = str(self.path)
        sys.argv, sys.path = [str(self.path)], [str(self.path.parent), *sys.path]
        exec(compile(source, str(self.path), "exec"), vars(module))
        for name in ("cost", "gradient"):
            if callable(function := vars(module).get(name)):
                self.functions[name] = function
                for each in list(inspect.signature(function).parameters.values())[3:4]:
                    if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
                        self.lambdas[name] = each

    def call(
        self, name: str, theta: Array, X: Array, y: Array, l2: float, checks_arguments: bool = False
    ) -> Any:
        """Call a function on copies of the arrays, since it may change them."""
        function, arrays = self.functions[name], (theta.copy(), X.copy(), y.copy())
        if (fourth := self.lambdas.get(name)) is None:
            result = function(*arrays)
        elif fourth.kind == fourth.KEYWORD_ONLY:
            result = function(*arrays, **{fourth.name: l2})
        else:
            result = function(*arrays, l2)
        pairs = zip(("theta", "X", "y"), (theta, X, y), arrays, strict=True)
        if checks_arguments:
            changed = (each for each, old, new in pairs if not np.array_equal(old.flat, new.flat))
            self.changed.setdefault(name, set()).update(changed)
        return result

    def place(self, frames: Iterable[tuple[FrameType, int]]) -> Json:
        """The innermost line of the file among `frames`, which begin with the outermost."""
        lines = [line for frame, line in frames if frame.f_code.co_filename == str(self.path)]
        line = lines[-1] if lines and 0 < (lines[-1] or 0) <= len(self.lines) else 0
        return {"line": line, "source": self.lines[line - 1] if line else ""}

    def describe(self, error: BaseException) -> Json:
        """An exception's type and text, with the line of the file that it came from."""
        place, text = self.place(traceback.walk_tb(error.__traceback__)), str(error)
        if isinstance(error, SyntaxError) and not place["line"]:
            place, text = {"line": error.lineno, "source": error.text or ""}, error.msg
        return {"error": type(error).__name__, "text": text[:400], **place}


def outcome(file: UsersFile, name: str, theta: Array, X: Array, y: Array, l2: float) -> Json:
    """What one call gave: an error, the type of something that is no number, or an array."""
    try:
        returned = file.call(name, theta, X, y, l2, checks_arguments=True)
    except Exception as error:
        return file.describe(error)
    try:
        array = np.asarray(returned)
        if returned is None or array.dtype.kind not in "fiuO":
            raise TypeError
        values = array.astype(float).ravel()
    except Exception:
        return {"type": "None" if returned is None else f"a {type(returned).__name__}"}
    return {"shape": array.shape, "values": values[:_MAX_VALUES].tolist()}


def evaluate(file: UsersFile, request: Json, arrays: Mapping[str, Array]) -> Json:
    """The outcome of each function on each input."""
    inputs = [
        (arrays[f"theta{n}"], arrays[f"X{n}"], arrays[f"y{n}"], l2)
        for n, l2 in enumerate(request["lambdas"])
    ]
    found = {name: [outcome(file, name, *each) for each in inputs] for name in file.functions}
    return {**found, "changed": {name: sorted(each) for name, each in file.changed.items()}}


def race(file: UsersFile, request: Json, arrays: Mapping[str, Array]) -> Json:
    """Descend by the user's gradient and by the engine's, side by side, for a limited time.

    Each record is a step, both costs by the engine's formula, and both θ, with the user's first.
    """
    engine = runpy.run_path(str(Path(__file__).parent.parent / "gradient_descent.py"))
    X, y, recorded = arrays["X"], arrays["y"], set(arrays["recorded"].tolist())
    l2 = request["l2"] if "gradient" in file.lambdas else 0.0
    gradients = (
        lambda theta: np.asarray(file.call("gradient", theta, X, y, l2), float).reshape(len(theta)),
        lambda theta: engine["gradient"](theta, X, y, l2),
    )
    thetas, running, records = np.array([arrays["start"]] * 2), [0, 1], []
    deadline = time.monotonic() + request["seconds"]
    for step in range(request["max_steps"] + 1):
        is_finished = not running or step == request["max_steps"]
        is_last = is_finished or time.monotonic() > deadline
        if is_last or step in recorded:
            costs = [engine["cost"](theta, X, y, l2) for theta in thetas]
            records.append([step, *costs, *thetas.ravel().tolist()])
        if is_last:
            break
        for n in list(running):
            change = request["alpha"] * gradients[n](thetas[n])
            thetas[n] -= change
            if not np.abs(change).sum() / len(change) >= request["epsilon"]:  # also if it is NaN
                running.remove(n)
    return {"records": records, "is_finished": is_finished}


def _end_children_with_this_process() -> None:
    """On Windows, join a job object that kills all of its processes when this one ends."""
    if sys.platform == "win32":
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        limits = (ctypes.c_uint32 * 36)()  # a JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of class 9
        limits[4] = 0x2000  # LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        kernel.SetInformationJobObject(job, 9, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(kernel.GetCurrentProcess()))


def main(folder: Path) -> NoReturn:
    """Answer the request in `folder`, and then wait to be killed."""
    _end_children_with_this_process()
    request = json.loads((folder / "request.json").read_text(encoding="utf-8"))
    with np.load(folder / "arrays.npz") as stored:
        arrays = dict(stored)
    file, first_answer = UsersFile(Path(request["path"])), threading.Lock()
    main_thread = threading.get_ident()

    def answer(result: Json) -> None:
        if first_answer.acquire(blocking=False):
            (folder / "part").write_text(json.dumps(result), encoding="utf-8")
            (folder / "part").replace(folder / "result.json")

    def watch_the_time() -> None:
        time.sleep(request["time_limit"])
        frame = sys._current_frames()[main_thread]  # noqa: SLF001 (documented, despite its name)
        answer({"error": "timeout", **file.place(reversed(list(traceback.walk_stack(frame))))})
        time.sleep(GRACE_SECONDS)  # so the parent has died without ending this process
        if sys.platform != "win32":
            os.killpg(os.getpid(), signal.SIGKILL)
        os._exit(1)

    watchdog = threading.Thread(target=watch_the_time)
    watchdog.start()
    try:
        file.load()
        result: Json = {"defined": list(file.functions), "takes_lambda": list(file.lambdas)}
        if len(file.functions) == 2:
            result |= {"evaluate": evaluate, "race": race}[request["task"]](file, request, arrays)
        answer(result)
    except BaseException as error:
        answer(file.describe(error))
    watchdog.join()
    sys.exit(1)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
