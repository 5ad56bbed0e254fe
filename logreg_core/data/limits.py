"""The largest inputs that are accepted. Each is checked before its memory is spent."""

MAX_FILE_BYTES = 2 * 10**9
MAX_COLUMNS = 50_000
MAX_TERMS = 2_000
MAX_CLASSES = 100
MAX_CELLS = 250 * 10**6
MAX_SHEET_CELLS = 50 * 10**6  # about as many as fit in a workbook of the largest size
MAX_MAGNITUDE = 1e100  # squares and sums of larger values overflow
