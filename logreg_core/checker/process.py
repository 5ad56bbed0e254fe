"""Starts `child.py` on a user's file, waits for its answer, and ends it with its children."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from logreg_core.checker import child
from logreg_core.checker.child import Json
from logreg_core.errors import CancelCheck, InputError
from logreg_core.formatting import listed, quoted, short_number, shortened

TIME_LIMIT = 10.0  # seconds
_POLL_SECONDS = 0.01
_MOVE_IT = 'Put the code that runs your program under if __name__ == "__main__":'
_HINTS = (  # for a pattern in an error and its line
    (r"^SyntaxError.*[(,]\s*lambda\s*[),=]", "lambda is a keyword in Python, so call it lam."),
    (r"^TypeError.*(bitwise_xor|for \^)", "In Python a power is **, not ^."),
    (r"^TypeError.*scalars.*math\.", "The math module takes one number. For arrays, use NumPy."),
)
_ENVIRONMENT = {
    "MPLBACKEND": "Agg",  # so that plt.show() does not wait
    "OPENBLAS_NUM_THREADS": "1",  # leaves the other cores to the window
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONIOENCODING": "utf-8",
    "PYTHONWARNINGS": "ignore",
}


def run_in_child(
    path: Path, request: Json, arrays: Mapping[str, Any], time_limit: float, check: CancelCheck
) -> Json:
    """Return the child's answer to a request. Raises `InputError` if the file cannot be used."""
    name = quoted(path.name)
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file can raise)
        raise InputError(f"There is no file {quoted(str(path), 200)}.")
    if path.suffix.lower() != ".py":
        raise InputError(f"{name} is not a Python file. Choose one whose name ends in .py.")
    request = {**request, "path": str(path.absolute()), "time_limit": time_limit}
    try:
        with tempfile.TemporaryDirectory(prefix="logreg-", ignore_cleanup_errors=True) as folder:
            Path(folder, "request.json").write_text(json.dumps(request), encoding="utf-8")
            np.savez(Path(folder, "arrays.npz"), **arrays)
            result = _answer(Path(folder), path.absolute().parent, time_limit, check)
    except OSError as error:
        raise InputError(f"Cannot run {name}: {error.strerror or error}.") from error
    if "error" in result:
        raise InputError(describe_error(name, result, time_limit))
    if missing := [each for each in ("cost", "gradient") if each not in result["defined"]]:
        signatures = listed(f"{each}(theta, X, y)" for each in missing)
        raise InputError(f"{name} must define {signatures}.")
    return result


def describe_error(subject: str, error: Json, time_limit: float = TIME_LIMIT) -> str:
    """A message for an error that the child reported, with the line that it came from."""
    at = f" at line {error['line']}" if error.get("line") else ""
    if at and (source := shortened(error["source"].strip(), 120)):
        at += f" (`{source}`)"
    match error["error"]:
        case "timeout":
            limit = f"{short_number(time_limit)} s"
            return f"{subject} was stopped after {limit}{at}. Look for a loop that never ends."
        case "exit":
            return (
                f"{subject} ended Python with status {error['status']} before it gave a result. "
                "Look for a call such as os._exit(), or for a crash in a library."
            )
        case "SystemExit":
            return f"{subject} calls exit(){at}. {_MOVE_IT}"
        case "EOFError" if "reading a line" in error["text"]:
            return f"{subject} waits for input(){at}. {_MOVE_IT}"
        case "NotImplementedError":
            return f"{subject} is not written yet: fill it in{at}."
    text = " ".join(error["text"].split()).rstrip(".")
    evidence = f"{error['error']} {text} {error.get('source', '')}"
    hint = next((f" {hint}" for pattern, hint in _HINTS if re.search(pattern, evidence)), "")
    return f"{subject} fails{at} with {error['error']}{': ' if text else ''}{text}.{hint}"


def _answer(folder: Path, directory: Path, time_limit: float, check: CancelCheck) -> Json:
    result, deadline = folder / "result.json", time.monotonic() + time_limit + child.GRACE_SECONDS
    process = subprocess.Popen(
        [sys.executable, "-P", child.__file__, folder],  # -P keeps this folder off sys.path
        cwd=directory,
        env={**os.environ, **_ENVIRONMENT},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    try:
        while not result.exists() and process.poll() is None:
            if time.monotonic() > deadline:  # the child cannot answer while C code holds its GIL
                return {"error": "timeout"}
            check()
            time.sleep(_POLL_SECONDS)
    finally:
        _kill_with_children(process)
    if not result.exists():
        return {"error": "exit", "status": process.returncode}
    return dict(json.loads(result.read_text(encoding="utf-8")))


def _kill_with_children(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform != "win32":  # there, the child's job object ends its children with it
        with suppress(OSError):  # they may all have ended
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
