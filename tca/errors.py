"""The errors that a user can put right. The command line prints them and exits with 2."""


class FillscopeError(Exception):
    """A refusal whose message names the cause and the remedy."""


class InputError(FillscopeError):
    """Input that cannot be used, with the place where it stands."""

    def __init__(
        self, source: str, problem: str, remedy: str, *, line: int | None = None, column: str | None = None
    ) -> None:
        self.source, self.problem, self.remedy, self.line, self.column = source, problem, remedy, line, column
        place = [source]
        if line is not None:
            # Parquet files, frames and sheets have rows, not lines.
            has_rows = source.lower().endswith((".parquet", ".pq", " frame", "]"))
            place.append(f"{'row' if has_rows else 'line'} {line}")
        if column is not None:
            place.append(f'column "{column}"')
        super().__init__(f"{', '.join(place)}: {problem}\n{remedy}")


class StoreError(FillscopeError):
    """A store that is absent, damaged, unwritable or of a newer format."""
