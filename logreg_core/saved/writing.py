"""Writing a file whole or not at all, and never over the data that it came from."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from logreg_core.data.table import Table
from logreg_core.messages import InputError, quoted


def check_target(path: Path, tables: Iterable[Table], replace: bool, *inputs: Path | None) -> None:
    """`inputs` are further files that must be kept, such as the experiment being exported."""
    if not os.path.lexists(path):
        return
    name, tables = quoted(str(path), 200), list(tables)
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
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """What is written takes the place of `path` only once all of it is on the disk."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.part")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(0, "it is read-only")
        with draft.open("xb") as file:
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
    finally:
        with suppress(OSError):
            draft.unlink()
