"""Set up what is needed, then open the window.

python3 run.py [DATA]    open the window
python3 run.py test      run the tests; further arguments go to pytest
"""

import ast
import importlib.util
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(f"LogReg Lab needs Python 3.11 or later, and this is {sys.version.split()[0]}.")

from app.system_check import describe_missing, missing_libraries

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def install_system_packages() -> None:
    """Install the system libraries that Qt needs, after asking unless the user is root."""
    missing = missing_libraries()
    if importlib.util.find_spec("ensurepip") is None:  # Debian ships it apart from Python
        missing["Python's venv"] = f"python3.{sys.version_info.minor}-venv"
    if not missing:
        return
    if not shutil.which("apt-get"):
        sys.exit(describe_missing(missing))
    sudo = []
    if os.geteuid() != 0:
        question = f"Install {' '.join(missing.values())} with sudo apt-get? [y/N] "
        if not sys.stdin.isatty() or input(question).strip().lower() not in ("y", "yes"):
            sys.exit(describe_missing(missing))
        sudo = ["sudo"]
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-y"]
    subprocess.run([*apt, "update"], check=False)  # one dead source need not stop the install
    subprocess.run([*apt, "install", "--no-install-recommends", *missing.values()], check=True)


def venv_is_usable() -> bool:
    """Whether `.venv` was made in this folder and from this Python, and still runs."""
    probe = "import pip, sys; print(ascii((sys.hexversion, sys.base_prefix)))"
    try:
        made_here = f" {VENV}" in (VENV / "pyvenv.cfg").read_text(encoding="utf-8")
        answer = subprocess.run([PYTHON, "-I", "-c", probe], capture_output=True, check=True)
        version, prefix = ast.literal_eval(answer.stdout.decode())
        return made_here and version == sys.hexversion and Path(prefix).samefile(sys.base_prefix)
    except (OSError, ValueError, SyntaxError, subprocess.CalledProcessError):
        return False


def install_wheels(lock: Path) -> None:
    """Install the locked packages and this project, building none of them from source."""
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    pip += ["--only-binary", ":all:", "--requirement", str(lock), "--editable", str(ROOT)]
    result = subprocess.run(pip, stderr=subprocess.PIPE, text=True, errors="replace")
    sys.stderr.write(result.stderr)
    if missing := re.search(r"No matching distribution found for (\S+)", result.stderr):
        if "Retrying" in result.stderr:
            sys.exit("The package index does not answer. Check the connection, and run this again.")
        sys.exit(
            f"{missing[1]} has no wheel (a ready-built package) for Python "
            f"{sysconfig.get_python_version()} on {sysconfig.get_platform()}, and this script does "
            "not build from source. Run it with another 64-bit Python, such as 3.12."
        )
    result.check_returncode()


def install_python_packages(lock: Path) -> None:
    """Make `.venv` from a lock file, unless it is already up to date."""
    if not venv_is_usable():
        venv.create(VENV, clear=True, with_pip=True, symlinks=os.name != "nt")
    stamp = VENV / lock.name
    wanted = lock.read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print("Installing into .venv. This takes a minute, once.", flush=True)
    install_wheels(lock)
    # Compiling the engine now spares the first launch the wait.
    subprocess.run(
        [PYTHON, "-c", "import logreg_core; logreg_core.fit('iris').statistics"], check=True
    )
    stamp.write_bytes(wanted)


def main(arguments: list[str]) -> int:
    """Install what is needed, and then open the window or run the tests."""
    testing = arguments[:1] == ["test"]
    try:
        install_system_packages()
        install_python_packages(
            ROOT / ("requirements-dev.lock" if testing else "requirements.lock")
        )
    except subprocess.CalledProcessError:
        sys.exit("Installing failed, for the reason above. Run this again once that is mended.")
    except OSError as error:
        sys.exit(f"Cannot install: {error}. Close any program that uses .venv, and run this again.")
    if testing:
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    # -P keeps a module in the user's folder from being taken for one of ours.
    return subprocess.call([PYTHON, "-P", "-m", "logreg_lab.launch", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
