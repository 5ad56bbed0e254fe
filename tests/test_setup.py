"""What run.py decides, and what Qt is said to need."""

import ctypes
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

import run
from logreg_lab import system_check


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Points run.py at a folder. Its .venv is real, except that pip is an empty module."""
    python, create = Path(run.PYTHON).relative_to(run.VENV), venv.create

    def create_quickly(folder, with_pip, **options):
        create(folder, **options)
        (next(folder.rglob("site-packages")) / "pip.py").touch()
        (next(folder.rglob("site-packages")) / "logreg_core.py").write_text(
            "def fit(name): return fit\nfit.statistics = None"
        )

    def install(folder=tmp_path / "Zoë's lab", lock="a==1"):
        """Returns whether packages were installed, and whether the old .venv was kept."""
        folder.mkdir(exist_ok=True)
        (folder / "pyproject.toml").touch()
        (folder / "requirements.lock").write_text(lock)
        installed, mark = [], folder / ".venv" / "mark"
        monkeypatch.chdir(folder)
        monkeypatch.delenv("PYTHONPATH", raising=False)
        monkeypatch.setattr(run, "ROOT", folder)
        monkeypatch.setattr(run, "VENV", mark.parent)
        monkeypatch.setattr(run, "PYTHON", str(mark.parent / python))
        monkeypatch.setattr(run, "install_wheels", installed.append)
        run.install_python_packages(folder / "requirements.lock")
        kept = mark.exists()
        mark.touch()
        monkeypatch.chdir(tmp_path)
        return bool(installed), kept

    monkeypatch.setattr(venv, "create", create_quickly)
    assert install() == (True, False)
    return install


def test_the_venv_is_kept_and_updated_only_when_the_lock_changes(project):
    assert project() == (False, True)
    assert project(lock="a==2") == (True, True)


@pytest.mark.parametrize("change", ["version", "installation", "no python", "no packages"])
def test_the_venv_is_made_again_when_its_python_changes(project, monkeypatch, tmp_path, change):
    if change == "version":
        monkeypatch.setattr(sys, "hexversion", sys.hexversion + 0x10000)
    elif change == "installation":
        monkeypatch.setattr(sys, "base_prefix", str(tmp_path))
    elif change == "no python":
        Path(run.PYTHON).unlink()
    else:
        next(run.VENV.rglob("pip.py")).unlink()
    assert project() == (True, False)


def test_the_venv_is_made_again_when_the_project_is_moved(project, tmp_path):
    assert project(run.ROOT.rename(tmp_path / "moved")) == (True, False)


def test_a_package_without_a_wheel_is_named_and_not_built(tmp_path, monkeypatch):
    pytest.importorskip("pip")
    with zipfile.ZipFile(tmp_path / "unbuilt-1.0.zip", "w") as source:
        source.writestr("unbuilt-1.0/setup.py", "raise SystemExit")
    (tmp_path / "lock").write_text("--no-index\n--find-links .\nunbuilt==1.0")
    start = subprocess.run  # the last two arguments would build this project, which needs an index
    monkeypatch.setattr(subprocess, "run", lambda pip, **options: start(pip[:-2], **options))
    monkeypatch.setattr(run, "PYTHON", sys.executable)
    with pytest.raises(SystemExit, match=r"unbuilt==1\.0 has no wheel .* for Python 3\."):
        run.install_wheels(tmp_path / "lock")


@pytest.mark.parametrize(
    ("environment", "needs_x11"),
    [
        ({}, True),
        ({"WAYLAND_DISPLAY": "wayland-0"}, False),
        ({"WAYLAND_DISPLAY": "wayland-0", "QT_QPA_PLATFORM": "xcb"}, True),
        ({"QT_QPA_PLATFORM": "offscreen"}, False),
    ],
)
def test_x11_libraries_are_asked_for_only_on_x11(monkeypatch, environment, needs_x11):
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", "linux")
        patch.setattr("os.environ", environment)
        patch.setattr(system_check, "_can_load", lambda _: False)
        packages = system_check.missing_libraries().values()
    assert ("libegl1" in packages, "libxcb-cursor0" in packages) == (True, needs_x11)


@pytest.mark.skipif(sys.platform != "win32", reason="elsewhere Qt does not use the system's ICU")
def test_qt_has_the_systems_icu_and_not_anacondas(qapp):
    assert hasattr(ctypes.CDLL("icuuc.dll", winmode=0), "ucnv_open")  # Anaconda's adds a version
