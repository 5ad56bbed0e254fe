"""The table inside a zip or gzip file."""

import gzip
import io
import lzma
import re
import zipfile
import zlib
from dataclasses import replace
from pathlib import PurePosixPath

from logreg_core.data.labels import tidy
from logreg_core.data.readers.formats import Format, format_of
from logreg_core.data.source import MAX_FILE_BYTES, TABLE_SUFFIXES, DetectedFormat, ReadOptions
from logreg_core.data.table import find_column
from logreg_core.errors import InputError
from logreg_core.formatting import counted, listed, quoted

_PART_BYTES = 1 << 25
_WORKBOOK_PART = re.compile(r"xl[/\\]|content\.xml$")
_HIDDEN = re.compile(r"(^|/)(__MACOSX/|\.[^./]|~\$)|/$")
_DESCRIPTION = re.compile(r"read[ _-]?me|licen[cs]e|citation|code[ _-]?book|index$", re.I)
_DAMAGED = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, OSError, EOFError, ValueError)


def unpacked(
    data: bytes, name: str, options: ReadOptions, detected: DetectedFormat
) -> tuple[bytes, Format, ReadOptions]:
    """A file's bytes outside any archive, their format, and the options that are left for them."""
    found = format_of(data, name)
    try:
        if found == "gzip":
            data, name = _gunzipped(data), PurePosixPath(name).stem
        elif found == "zip" and not _is_workbook(data):
            data, name = _chosen_member(data, options, detected)
        else:
            return data, "workbook" if found == "zip" else found, options
        detected.archive, found = found, format_of(data, name)
        if found == "gzip" or (found == "zip" and not _is_workbook(data)):
            raise InputError("It is an archive inside an archive. Unpack it first.")
    except InputError:
        raise
    except RuntimeError:  # which includes NotImplementedError
        raise InputError(
            "It is a zip file with a password or an unusual compression. Unpack it first."
        ) from None
    except _DAMAGED:
        what = "gzip file" if found == "gzip" else "zip file or workbook"
        raise InputError(f"It is a damaged {what}. Download or save it again.") from None
    left = replace(options, sheet=None) if detected.members else options
    return data, "workbook" if found == "zip" else found, left


def check_unpacked_size(size: int) -> None:
    """Raise `InputError` if a file would take more bytes than the limit."""
    if size > MAX_FILE_BYTES:
        raise InputError(f"It unpacks to {size:,} bytes or more, and the limit is 2 GB.")


def _gunzipped(data: bytes) -> bytes:
    """gzip states its size only modulo 4 GB, so a large file is measured before it is kept."""
    with gzip.GzipFile(fileobj=(packed := io.BytesIO(data))) as file:
        if len(first := file.read(_PART_BYTES)) < _PART_BYTES:
            return first
        # A file that is cut short states any size, so the start's compression must agree.
        if _PART_BYTES / packed.tell() * len(data) > MAX_FILE_BYTES:
            check_unpacked_size(int.from_bytes(data[-4:], "little"))
        while file.read1(_PART_BYTES):
            check_unpacked_size(file.tell())
        size = file.tell()
        file.rewind()
        return file.read(size)


def _is_workbook(data: bytes) -> bool:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return any(map(_WORKBOOK_PART.match, archive.namelist()))


def _chosen_member(
    data: bytes, options: ReadOptions, detected: DetectedFormat
) -> tuple[bytes, str]:
    """The bytes and the name of a zip file's only table, or of the one named by `sheet`."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        every = {tidy(each.filename).replace("\\", "/"): each for each in archive.infolist()}
        files = [name for name in every if not _HIDDEN.search(name)]
        tables = [name for name in files if _may_be_table(name)]
        if not tables and len(files) != 1:
            held = f", only {listed(map(quoted, files))}" if files else ""
            raise InputError(f"It is a zip file that holds no table{held}.")
        name = detected.member = _choose(tables or files, options, detected)
        member = every[name]
        check_unpacked_size(member.file_size)
        with archive.open(member) as file:
            return file.read(member.file_size + 1), name  # a false size is never exceeded


def _may_be_table(name: str) -> bool:
    path = PurePosixPath(name.lower())
    if path.suffix in ("", ".txt"):
        return not _DESCRIPTION.search(path.stem)
    return path.suffix in (*TABLE_SUFFIXES, ".test")  # UCI has adult.test beside adult.data


def _choose(tables: list[str], options: ReadOptions, detected: DetectedFormat) -> str:
    if len(tables) == 1:
        return tables[0]
    short = [PurePosixPath(name).name for name in tables]
    names = short if len({*short}) == len(short) else tables
    detected.members = tuple(names)
    if options.sheet is not None:
        is_path = options.sheet in tables
        return tables[find_column(tables if is_path else names, options.sheet, "table")]
    # Beside a CSV file, a .txt file is usually its description.
    likely = [name for name in tables if PurePosixPath(name.lower()).suffix not in ("", ".txt")]
    if len(likely) != 1:
        raise InputError(
            f"It holds {counted(len(names), 'table')}: {listed(map(quoted, names), most=12)}. "
            "Choose one as the sheet."
        )
    others = listed(quoted(name) for name in tables if name != likely[0])
    detected.notes.append(f"Read {quoted(likely[0])}, and not {others}.")
    return likely[0]
