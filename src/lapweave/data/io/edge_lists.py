"""Finding the two ends and the weight among the columns of a table of edges."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lapweave._utils.errors import InputError
from lapweave._utils.text import normalized
from lapweave.core.labels import as_whole_number
from lapweave.data.io.grid import NUMBER, Grid
from lapweave.data.io.headers import find_table, first_row, is_header
from lapweave.data.io.label_tables import USUAL_NAMES
from lapweave.data.io.table_files import ARRAY_FILES, read_grid
from lapweave.data.table import Table

END_NAMES = {
    "source": "target",
    "src": "dst",
    "from": "to",
    "head": "tail",
    "u": "v",
    "node1": "node2",
}
WEIGHT_NAME = re.compile(r".*weight.*|w|wt|strength|similarity|affinity|value|count|score")
INDEX_NAMES = ("", "id", "index", "edge", "edge id", "unnamed: 0")
NETWORKX_WEIGHT = "{'weight':"  # `write_edgelist` ends each line with a dictionary


@dataclass
class EdgeList:
    table: Table
    ends: tuple[int, int]  # these two fields are positions of columns
    weight: int | None

    def nodes(self) -> list[str]:
        """The first end of every edge, and then the second end of every edge."""
        for column in self.ends:
            if (is_blank := self.table.cells[:, column] == "").any():
                place = self.table.place(int(is_blank.argmax()), column)
                raise InputError(f"{place}: the cell is empty")
        cells = self.table.cells[:, self.ends].T.ravel().tolist()
        names = {cell: as_whole_number(cell) for cell in set(cells)}
        return [names[cell] for cell in cells]

    @property
    def notes(self) -> list[str]:
        names = [f"{name!r}" if self.table.has_header else name for name in self.table.names]
        weight = "no weights" if self.weight is None else f"weights in {names[self.weight]}"
        first, second = (names[column] for column in self.ends)
        read = f"Read {len(self.table.cells):,} edges from {self.table.path.name}"
        return [*self.table.notes, f"{read}, between columns {first} and {second}, with {weight}."]


def read_edge_list(path: Path, ids: Collection[str] = (), decimal: str | None = None) -> EdgeList:
    """`ids` has names that are known to be nodes, so that they are not taken for a header."""
    grid = read_grid(path, list(END_NAMES))
    top = grid.cells[: first_row(grid) + 3].tolist()
    if named := next(filter(None, map(_named_ends, top)), None):
        table = find_table(path, grid, named, None)
    else:
        table = find_table(path, grid, [], _has_header(grid, ids))
    table.decimal = decimal
    columns = list(range(len(table.names)))
    if named:
        ends = [table.index(name) for name in named]
    else:
        has_index = len(columns) > 2 and normalized(table.names[0]) in INDEX_NAMES
        ends = columns[has_index:][:2]
    if len(ends) < 2:
        raise InputError(f"{path} must have two columns, for the two ends of each edge")
    others = [column for column in columns if column not in ends]
    return EdgeList(table, (ends[0], ends[1]), _weight_column(table, others))


def is_edge_list(path: Path, labels: Path) -> bool:
    """Whether a table lists edges between the nodes of `labels`, and not rows with features."""
    try:
        edges = read_edge_list(path)
        names = edges.nodes()
    except InputError:
        return False
    table = edges.table
    first, second = set(names[: len(table.cells)]), set(names[len(table.cells) :])
    is_narrow = sum(map(bool, table.names)) <= 3
    if _named_ends(table.names):
        return is_narrow or bool(first & second)
    has_ids = normalized(table.names[edges.ends[0]]) in (*INDEX_NAMES, "node", "name")
    if not (is_narrow and first & second) or (has_ids and len(first) == len(table.cells)):
        return False
    nodes = first | second
    if labels.suffix.lower() in ARRAY_FILES:  # it labels the numbers from 0
        return not table.has_header and all(map(str.isdecimal, nodes))
    grid = read_grid(labels, USUAL_NAMES)
    columns = grid.cells[1:].T.tolist() if grid.cells.shape[1] > 1 else []
    # Counting distinct names keeps a column of class numbers from passing for one of nodes.
    return any(len(nodes.intersection(column)) > len(column) / 2 for column in columns)


def is_unlabeled_edge_list(path: Path, label: str | None) -> bool:
    """The same without labels to go by. `label` is the name that a column of them would have."""
    try:
        edges = read_edge_list(path)
        names = edges.nodes()
    except InputError:
        return False
    table, count = edges.table, len(edges.table.cells)
    if table.has(label or USUAL_NAMES[0]) or set(names[:count]).isdisjoint(names[count:]):
        return False
    if table.has_header:
        return bool(_named_ends(table.names))
    are_measurements = any(NUMBER.fullmatch(name) and not name.isdecimal() for name in names)
    return len(table.names) == 2 and label not in ("1", "2", "last") and not are_measurements


def _named_ends(row: list[str]) -> list[str]:
    names = set(map(normalized, row))
    return next((list(pair) for pair in END_NAMES.items() if names.issuperset(pair)), [])


def _has_header(grid: Grid, ids: Collection[str]) -> bool:
    cells = grid.cells[first_row(grid) :]
    top, verdict = cells[0].tolist(), is_header(cells)
    if not top[0] or (verdict and top[0] == "0"):  # as pandas writes it
        return True
    is_node = any(end in ids or (cells[1:, :2] == end).any() for end in top[:2])
    return not (is_node or verdict is False or all(map(str.isdecimal, top[:2])))


def _weight_column(table: Table, others: list[int]) -> int | None:
    if table.has_header and not all(table.names[i] in ("", "2", "V3") for i in others):
        found = [i for i in others if WEIGHT_NAME.fullmatch(normalized(table.names[i]))]
        found = [i for i in found if normalized(table.names[i]) == "weight"] or found
        if len(found) > 1:
            names = [table.names[column] for column in found]
            raise InputError(f"{table.path}: each of {names} could be weights; name one `weight`")
        return found[0] if found else None
    # Unnamed or numbered columns: the weight follows the ends.
    if not (others := [column for column in others if table.names[column]]):
        return None
    column = others[0]
    if (table.cells[:, column] == NETWORKX_WEIGHT).all():
        column += 1
        table.cells[:, column] = np.strings.rstrip(table.cells[:, column], "},")
    return column if any(map(NUMBER.fullmatch, table.cells[:, column].tolist())) else None
