"""Size limits. Each is checked before any work, so that a slip costs a message, not the machine."""

from .messages import InputError

MIN_MEMBERS = 3
MAX_MEMBERS = 1_000
MAX_HIDDEN_UNITS = 1_000
MAX_CLASSES = 200
MAX_CATEGORIES = 1_000
MAX_FOLDS = 5_000
MAX_REPEATS = 100
MAX_CANDIDATES = 500
MAX_SUBGROUPS = 50
MAX_PERMUTATIONS = 10_000
MAX_WEIGHTS = 200_000_000
MAX_INDICATOR_CELLS = 100_000_000
MAX_DENSE_CELLS = 250_000_000
MAX_OUTPUTS = 50_000_000
MAX_OUTPUT_COLUMNS = 20_000
MAX_NOISE_CELLS = 100_000_000
MAX_NOISE_ROWS = 10_000_000
# Oversampling may make up to this many rows, or this many times the rows, whichever is more.
MAX_OVERSAMPLED_ROWS, MAX_OVERSAMPLING = 50_000, 10
MAX_MAGNITUDE = 1e100


def check_range(what: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(f"{what} must be from {low:,} to {high:,}, not {value:,}.")


def check_class_count(column: str, classes: int) -> None:
    if classes > MAX_CLASSES:
        raise InputError(
            f"'{column}' has {classes:,} different values; the limit is {MAX_CLASSES} classes. "
            "If it holds names or ids, choose another column."
        )


def check_oversampled_size(before: int, after: int) -> None:
    if after > (limit := max(MAX_OVERSAMPLED_ROWS, MAX_OVERSAMPLING * before)):
        raise InputError(
            f"Oversampling would turn {before:,} rows into {after:,}, past the limit of {limit:,}. "
            "Merge or remove the rarest classes, or undersample."
        )


def check_indicator_size(cells: int) -> None:
    if cells > MAX_INDICATOR_CELLS:
        raise InputError(
            f"The categorical columns would become {cells:,} cells of indicators, past the limit "
            f"of {MAX_INDICATOR_CELLS:,}. Merge rare categories, or remove the columns with the "
            "most of them in Select Columns."
        )


def check_dense_size(cells: int) -> None:
    if cells > MAX_DENSE_CELLS:
        raise InputError(
            f"This step would fill in all {cells:,} cells of a sparse table, past the limit of "
            f"{MAX_DENSE_CELLS:,}. Choose log counts per million, which keeps the zeros."
        )


def check_output_size(rows: int, members: int, classes: int) -> None:
    if members * classes > MAX_OUTPUT_COLUMNS or rows * members * classes > MAX_OUTPUTS:
        raise InputError(
            f"{rows:,} rows × {members:,} members × {classes:,} classes is past the limit of "
            f"{MAX_OUTPUTS:,} outputs in {MAX_OUTPUT_COLUMNS:,} columns. "
            "Use fewer rows at a time, or fewer members."
        )
