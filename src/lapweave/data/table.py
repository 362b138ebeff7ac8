"""A table of text cells."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from lapweave._utils.errors import InputError, unknown
from lapweave._utils.text import normalized
from lapweave.numerics.arrays import Array


@dataclass
class Table:
    path: Path
    names: list[str]
    cells: Array  # text, without the header; a blank cell is the empty string
    delimiter: str = ""
    decimal: str | None = None
    has_header: bool = True  # without one, the columns are named by their numbers, from 1
    notes: list[str] = field(default_factory=list)  # sentences on how the file was read
    categories: frozenset[str] = frozenset()  # columns that the file declares to be categories
    aliases: dict[str, int] = field(default_factory=dict)  # such as "last", for a named column

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for position, name in enumerate(self.names):
            positions[normalized(name)].append(position)
        return {normalized(name): [i] for name, i in self.aliases.items()} | positions

    def has(self, name: str) -> bool:
        return normalized(name) in self._positions

    def index(self, name: str) -> int:
        found = self._positions.get(normalized(name), [])
        if len(found) > 1:
            found = [i for i in found if self.names[i] == name] or found
        if not found:
            raise InputError(f"{self.path}: {unknown('column', name, self.names)}")
        if len(found) > 1:
            raise InputError(f"{self.path} has {len(found)} columns named {name!r}; rename one")
        return found[0]

    def column(self, column: int) -> Array:
        """The cells as text. A data frame's can also be floats, or rows of floats."""
        return self.cells[:, column]

    def strings(self, column: int) -> list[str]:
        return self.cells[:, column].tolist()

    def text(self, name: str) -> list[str]:
        return self.strings(self.index(name))

    def place(self, row: int, column: int) -> str:
        """Where a cell is, for a message."""
        below = " below the header" if self.has_header else ""
        return f"{self.path}, row {row + 1}{below}, column {self.names[column]!r}"

    def place_of(self, cell: str, column: int) -> str:
        return self.place(self.strings(column).index(cell), column)

    def how_to_state(self, column: int, *kinds: str) -> str:
        """How the user can give a column one of these kinds, as a clause for a message."""
        first = f"{self.names[column]}={kinds[0]}"
        others = "".join(f" or {kind}" for kind in kinds[1:])
        return f"give its kind, as in --column {first!r}{others} (`columns` in a config)"
