"""Which format a file is in, and what to do with a known format that is not read."""

import re
from pathlib import PurePath
from typing import Literal

from logreg_core.errors import InputError

Format = Literal["gzip", "zip", "workbook", "Parquet", "SPSS", "Stata", "ARFF", "text"]

_HEAD_BYTES = 4096
_CONTROL = rb"[\x00-\x08\x0e-\x19]"
_SIGNATURES: dict[Format, bytes] = {
    "gzip": rb"\x1f\x8b",
    "zip": rb"PK(\x03\x04|\x05\x06)",
    "workbook": rb"\xd0\xcf\x11\xe0",
    "Parquet": rb"PAR1" + _CONTROL,
    "SPSS": rb"\$FL[23]",
    "Stata": rb"<stata_dta>|[\x66-\x73][\x00-\x02]\x01",
}
_ARFF = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s++|%[^\r\n]*+)*+@(?:relation|attribute)\s", re.I)

_IN_R = 'In R, load it and call write.csv(table, "table.csv", row.names = FALSE).'
_IN_PYTHON = "Load it in Python, and pass the table to fit or save it as CSV."
_EXPORT = "Export the table as CSV."
_COPY = "Copy the table's cells and paste them, or save them as CSV."
_UNPACK = "Unpack it, and open the table inside."
# What a file is, its suffixes, how it starts, and what to do.
_NOT_READ = (
    ("an R data file (rds)", "rds", rb"[XB]\n\x00\x00\x00[\x02\x03]|A\n[23]\n\d{6}\n", _IN_R),
    ("an R workspace (RData)", "rdata rda", rb"RD[XAB][23]\n", _IN_R),
    (
        "a SAS file",
        "sas7bdat sas7bcat xpt",
        rb"\x00{12}\xc2\xea\x81|HEADER RECORD\*{7}LIB",
        "In SAS, save it as CSV with PROC EXPORT.",
    ),
    ("an SPSS portable file", "por", rb".{0,300}SPSS PORT FILE", "In SPSS, save it as .sav."),
    (
        "a Feather (Arrow) file",
        "feather arrow arrows ipc",
        rb"ARROW1\x00|FEA1\x00",
        "Save it as Parquet or CSV.",
    ),
    (
        "JSON",
        "",
        rb'(\xef\xbb\xbf)?\s*(\{\s*"[^"]*"\s*:|\[\s*[\[{]|\[\s*\]\s*$)',
        "Convert it to CSV, as with pandas.read_json and to_csv.",
    ),
    ("an HTML or XML page", "", rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)\b", _COPY),
    ("an SQLite database", "sqlite sqlite3", rb"SQLite format 3\x00", _EXPORT),
    ("an Access database", "mdb accdb", rb".{4}Standard (Jet|ACE) DB", _EXPORT),
    ("a dBase table", "dbf", b"", "Open it in a spreadsheet, and save it as CSV."),
    (
        "a MATLAB file",
        "mat",
        rb"MATLAB \d\.\d MAT-file",
        "In MATLAB, save it as CSV with writetable or writematrix.",
    ),
    ("an HDF5 file", "h5 hdf5", rb"\x89HDF\r\n", _IN_PYTHON),
    (
        "a Python pickle",
        "pkl pickle joblib",
        rb"\x80[\x02-\x05]",
        "Opening one can run code. If you trust it, load it in Python and save the table as CSV.",
    ),
    ("a NumPy file (npy or npz)", "npy npz", rb"\x93NUMPY", _IN_PYTHON),
    ("a Numbers document", "numbers", b"", "In Numbers, choose File, Export To, CSV."),
    ("a JMP, Minitab, jamovi or JASP file", "jmp mtw mwx mpx omv jasp", b"", _EXPORT),
    ("a Word document", "doc docx rtf", rb"\{\\rtf", _COPY),
    ("a document or presentation", "odt odp pages ppt pptx", b"", _COPY),
    ("a PDF document", "pdf", rb"%PDF-\d", _COPY),
    (
        "an image",
        "png jpg jpeg gif bmp tif tiff webp heic",
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF.{4}WEBP",
        "Open the table itself, as CSV or a spreadsheet.",
    ),
    ("a 7z archive", "7z", rb"7z\xbc\xaf", _UNPACK),
    ("a RAR archive", "rar", rb"Rar!\x1a", _UNPACK),
    ("a tar archive", "tar tgz", rb".{257}ustar(\x00|  \x00)", _UNPACK),
    ("a bzip2 (bz2) file", "bz2", rb"BZh\d1AY&SY", _UNPACK),
    ("an xz file", "xz", rb"\xfd7zXZ", _UNPACK),
    ("a Zstandard file", "zst", rb"\x28\xb5\x2f\xfd", _UNPACK),
)


def format_of(data: bytes, name: str) -> Format:
    """The format of a file, from its first bytes. Raises `InputError` for one that is not read."""
    head, suffix = data[:_HEAD_BYTES], PurePath(name).suffix.lower()[1:]
    # Many formats are zip or gzip inside, so a binary file's suffix comes first.
    named = (each for each in _NOT_READ if suffix in each[1].split() and re.search(_CONTROL, head))
    signed = (each for each in _NOT_READ if each[2] and re.match(each[2], head, re.DOTALL))
    if refused := next(named, None) or next(signed, None):
        raise InputError(f"It is {refused[0]}, which is not read. {refused[3]}")
    if _ARFF.match(data):
        return "ARFF"
    return next((each for each, start in _SIGNATURES.items() if re.match(start, head)), "text")
