"""Size limits of the inputs. docs/files.md states these values."""

from dataclasses import dataclass

from fm_lab.tables.notes import BadInput

MB = 1_000_000


@dataclass(frozen=True)
class InputLimits:
    bytes: int  # of a file, and of a workbook or a model after decompression
    rows: int
    columns: int
    cells: int  # rows × columns; also the non-zeros of X
    features: int  # distinct values, over all columns

    def check_sizes(self, file: str, **sizes: int) -> None:
        """Raise `BadInput` if any of `sizes` exceeds the limit with the same name."""
        for limit_name, size in sizes.items():
            if size > getattr(self, limit_name):
                raise BadInput(f"too_many_{limit_name}", file=file, limit=getattr(self, limit_name))


PAGE_LIMITS = InputLimits(bytes=200 * MB, rows=2_000_000, columns=1_000, cells=20_000_000, features=200_000)
COMMAND_LIMITS = InputLimits(
    bytes=2_000 * MB, rows=30_000_000, columns=5_000, cells=200_000_000, features=5_000_000
)
