"""Safe file output: atomic writes, and checks against overwriting the input data."""

import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from logreg_core.data.table import Table
from logreg_core.errors import InputError
from logreg_core.formatting import quoted
from logreg_core.project.experiment import SUFFIX

if sys.platform != "win32":  # Windows needs no lock, since it will not delete an open file
    import fcntl


_TEMP_NAME = re.compile(r"\.(?P<target>.+)\.[0-9a-f]{8}\.part")
_IN_USE = "it may be open in another program, such as Excel. Close it there, or choose another name"
_NAME_LENGTH = 40  # characters kept of the target's name, so that a temporary name is not too long


def check_output_path(
    path: Path, tables: Iterable[Table], replace: bool, *inputs: Path | None
) -> None:
    """Raise `InputError` unless `path` can be written without overwriting any input.

    The inputs are the source files of `tables`, and `inputs`, such as the experiment being
    exported. Any other existing file is accepted only with `replace`.
    """
    name, tables = quoted(str(path), 200), list(tables)
    folder = Path(os.path.realpath(path)).parent
    if not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir can raise)
        raise InputError(f"Cannot write {name}: there is no such folder.")
    if not os.access(path if os.path.exists(path) else folder, os.W_OK):  # noqa: PTH110
        raise InputError(f"Cannot write {name}: it is read-only.")
    if not os.path.lexists(path):
        return
    sources = [*inputs, *(table.origin.source for table in tables if table.origin)]
    # A saved experiment does not know where its data was, only what the file was called.
    names = path.name, Path(os.path.realpath(path)).name
    if any(table.file_name in names for table in tables if not table.origin) or any(
        _is_same_file(path, source) for source in sources if isinstance(source, Path)
    ):
        raise InputError(f"{name} is where the data came from. Choose another name.")
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file can raise)
        raise InputError(f"{name} is not an ordinary file. Choose another name.")
    if not replace:
        raise InputError(f"{name} already exists. Choose another name, or add --force.")


def _is_same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return False


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Yield a temporary file that replaces `path` only once it is completely written to disk."""
    target = Path(os.path.realpath(path))
    _remove_stale_temp_files(target)
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(0, "it is read-only")
        with _locked_temp_file(target) as (temp, file):
            with file:
                if target.exists():
                    shutil.copymode(target, temp)
                yield file
                file.flush()
                os.fsync(file.fileno())
            try:
                temp.replace(target)
            except PermissionError:  # Windows will not replace a file that is open
                raise PermissionError(0, _IN_USE) from None
    except OSError as error:
        raise InputError(
            f"Cannot write {quoted(str(path), 200)}: {error.strerror or error}."
        ) from None


@contextmanager
def _locked_temp_file(target: Path) -> Iterator[tuple[Path, BinaryIO]]:
    """A new hidden file beside `target`, which no other save deletes until the block ends."""
    with ExitStack() as stack:
        while True:
            temp = target.with_name(f".{target.name[:_NAME_LENGTH]}.{secrets.token_hex(4)}.part")
            file = temp.open("xb")
            stack.callback(_remove, temp)
            stack.enter_context(file)
            if sys.platform != "win32":
                lock = os.dup(file.fileno())  # so that the lock outlasts the closing of the file
                stack.callback(os.close, lock)
                with suppress(OSError):  # without file locks, no other save deletes it either
                    fcntl.flock(lock, fcntl.LOCK_EX)
            if temp.exists():  # or else another save deleted it just before it was locked
                break
        yield temp, file


def _remove_stale_temp_files(target: Path) -> None:
    """Delete the temporary files that killed saves of `target` or of any experiment left here."""
    with suppress(OSError):
        for path in target.parent.glob(".*.part"):
            name = match["target"] if (match := _TEMP_NAME.fullmatch(path.name)) else ""
            if (name == target.name[:_NAME_LENGTH] or name.endswith(SUFFIX)) and path.is_file():
                _remove_unless_locked(path)


def _remove_unless_locked(temp: Path) -> None:
    if sys.platform == "win32":
        _remove(temp)
    else:
        with suppress(OSError), temp.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            _remove(temp)


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
