"""What became of a file's rows."""

from dataclasses import dataclass


@dataclass
class Tally:
    loaded: int = 0
    duplicate: int = 0
    replaced: int = 0
    """Stored rows that a loaded one took the place of."""

    def __iadd__(self, other: "Tally") -> "Tally":
        return Tally(self.loaded + other.loaded, self.duplicate + other.duplicate, self.replaced + other.replaced)
