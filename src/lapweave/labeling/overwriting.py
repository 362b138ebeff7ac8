"""Writing over an earlier output, which may hold the only copy of the user's labels."""

import shutil
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import Self

from lapweave._utils.errors import InputError
from lapweave._utils.files import digest_file
from lapweave._utils.text import legible
from lapweave.core.labels import spelling_key
from lapweave.data.dataset import Items
from lapweave.data.spec import DatasetSpec
from lapweave.labeling.earlier_output import EarlierOutput
from lapweave.labeling.misplaced import misplaced
from lapweave.labeling.outputs import Writers
from lapweave.labeling.summary import counted


@dataclass(eq=False)
class Overwriting:
    """What the output's path holds before the run."""

    path: Path
    digest: str | None
    old: EarlierOutput | None
    is_in_place: bool  # whether it is an earlier output, from which this run reads its labels
    backup: Path | None = None
    notes: Sequence[str] = ()  # to tell the user once the backup is written

    @classmethod
    def of(cls, path: Path, spec: DatasetSpec) -> Self:
        digest, old = _digest(path), EarlierOutput.read(path, spec)
        source = Path(spec.labels or spec.table or "")
        is_in_place = bool(old and old.is_genuine and source.is_file() and source.samefile(path))
        return cls(path, digest, old, is_in_place)

    def protect(self, items: Items, how_to_go_on: str) -> None:
        """Refuse to overwrite answers that were never read. Plan a backup if anything may be lost.

        Even a file that was read can lose something, such as a workbook's other sheets.
        """
        if not (old := self.old):
            # It may have labels under another name, or be an output that an edit has damaged.
            if self.digest and self.path.stat().st_size:
                self._plan_backup(" may hold other work, and")
            return
        held, read = _counts(old.labels), _counts(items.labels)
        if items.table and items.label_position is not None:  # it goes to the output in any case
            read |= _counts(EarlierOutput(items.table, items.label_position, old.spec).labels)
        if old.is_genuine and not self.is_in_place:
            answers = _counts(old.labels[old.is_answer])
            if unread := (answers & (held - read)).total():
                raise InputError(
                    f"{self.path} has {counted(unread, 'label')} that the input lacks, and would "
                    f"be overwritten. To go on from there, {how_to_go_on}. To start again, choose "
                    "another --output"
                )
        if self.is_in_place:
            self._plan_backup("")
        elif held.total() > read.total() or (old.is_genuine and any(misplaced(old))):
            self._plan_backup(" had labels that the input lacks, and")

    def _plan_backup(self, reason: str) -> None:
        folder = self.path.with_suffix(".backups")
        names = (folder / f"{self.path.stem}-{n}{self.path.suffix}" for n in count(1))
        self.backup = next(name for name in names if not name.exists())
        self.notes = [
            f"The previous {legible(self.path.name)}{reason} is now {legible(self.backup)}."
        ]

    def writers(self) -> Writers:
        if _digest(self.path) != self.digest:
            raise InputError(f"{self.path} was saved during the run, and is left so; run again")
        return {self.backup: partial(shutil.copy2, self.path)} if self.backup else {}


def _counts(labels: Iterable[str | None]) -> Counter[str]:
    """Labels are compared by their counts, since a spreadsheet may sort and reformat the rows."""
    return Counter(map(spelling_key, filter(None, labels)))


def _digest(path: Path) -> str | None:
    return digest_file(path) if path.is_file() else None
