"""Files such as students write for `logreg check`."""

import os
import sys
from contextlib import suppress
from pathlib import Path

STABLE = "np.mean(np.logaddexp(0, z) - y * z)"
TEXTBOOK = "np.mean(-y * np.log(h) - (1 - y) * np.log(1 - h))"
GRADIENT = "X.T @ (h - y) / m"


def source(cost=STABLE, gradient=GRADIENT, more="", h="1 / (1 + np.exp(-z))"):
    """A file whose cost is returned on line 6, and whose gradient on line 11."""
    functions = (
        f"\ndef {name}(theta, X, y{more}):\n"
        "    m, z = len(y), X @ theta\n"
        f"    h = {h}\n"
        f"    return {value}\n"
        for name, value in (("cost", cost), ("gradient", gradient))
    )
    return "import numpy as np\n" + "".join(functions)


def write(folder, text, name="mine.py"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def endless(pid_file):
    """A file that starts another process, records both ids and then loops on line 6."""
    return (
        "import os, pathlib, subprocess, sys\n"
        "other = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)'])\n"
        f"part = pathlib.Path({str(pid_file) + '.part'!r})\n"
        "part.write_text(f'{os.getpid()} {other.pid}')\n"
        f"part.replace({str(pid_file)!r})\n"
        "while True: pass\n"
    )


def living(pid_file):
    """Those of the recorded processes that still run."""
    return [pid for pid in pid_file.read_text(encoding="utf-8").split() if _is_running(pid)]


def _is_running(pid):
    with suppress(OSError):  # there is no such process
        if sys.platform == "win32":
            import _winapi

            process = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, int(pid))
            return _winapi.WaitForSingleObject(process, 0) == _winapi.WAIT_TIMEOUT
        if sys.platform == "linux":  # where a container may never reap a killed process
            return Path("/proc", pid, "stat").read_bytes().rpartition(b") ")[2][:1] not in b"ZX"
        os.kill(int(pid), 0)
        return True
    return False
