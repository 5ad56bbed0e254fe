"""Writing a file whole or not at all, and never over the data that it came from."""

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


_DRAFT_NAME = re.compile(r"\.(?P<target>.+)\.[0-9a-f]{8}\.part")
_NAME_LETTERS = 40  # of the target's, so that a draft's name is never too long


def check_output_path(
    path: Path, tables: Iterable[Table], replace: bool, *inputs: Path | None
) -> None:
    """`inputs` are further files that must be kept, such as the experiment being exported."""
    name, tables = quoted(str(path), 200), list(tables)
    folder = Path(os.path.realpath(path)).parent
    if not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises where this says no)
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
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises where this says no)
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
    """What is written takes the place of `path` only once all of it is on the disk."""
    target = Path(os.path.realpath(path))
    _remove_abandoned_drafts(target)
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(0, "it is read-only")
        with _locked_draft(target) as (draft, file):
            with file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        raise InputError(
            f"Cannot write {quoted(str(path), 200)}: {error.strerror or error}."
        ) from None


@contextmanager
def _locked_draft(target: Path) -> Iterator[tuple[Path, BinaryIO]]:
    """A new hidden file beside `target`, which no other save deletes until the block ends."""
    with ExitStack() as stack:
        while True:
            draft = target.with_name(f".{target.name[:_NAME_LETTERS]}.{secrets.token_hex(4)}.part")
            file = draft.open("xb")
            stack.callback(_remove, draft)
            stack.enter_context(file)
            if sys.platform != "win32":
                lock = os.dup(file.fileno())  # so that the lock outlasts the closing of the file
                stack.callback(os.close, lock)
                with suppress(OSError):  # on a file system with no locks, no draft is deleted
                    fcntl.flock(lock, fcntl.LOCK_EX)
            if draft.exists():  # or else another save deleted it just before it was locked
                break
        yield draft, file


def _remove_abandoned_drafts(target: Path) -> None:
    """Delete what killed saves left in this folder, of this file or of any experiment."""
    with suppress(OSError):
        for path in target.parent.glob(".*.part"):
            name = match["target"] if (match := _DRAFT_NAME.fullmatch(path.name)) else ""
            if (name == target.name[:_NAME_LETTERS] or name.endswith(SUFFIX)) and path.is_file():
                _remove_unless_locked(path)


def _remove_unless_locked(draft: Path) -> None:
    if sys.platform == "win32":
        _remove(draft)
    else:
        with suppress(OSError), draft.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            _remove(draft)


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
