"""What a job finds out about its own result, which the plan could not know beforehand.

A stored file goes out of date if a file that a plugin read has changed since, or if it holds a
transient failure or a cell that ran out of time. The planner then gives the job a new name, so that
it runs again.
"""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from lapweave._utils.files import write_text
from lapweave.pipeline.store.digests import digest_listing, digest_meaning

RECORDS = Path("results/store/validity")


@dataclass
class Validity:
    reads: dict[str, str] = field(default_factory=dict)  # digests, by path
    retry: bool = False
    timed_out: bool = False
    listings: dict[str, str] = field(default_factory=dict)  # digests of the folders that it listed

    @classmethod
    def of(cls, output: str) -> "Validity":
        try:
            return cls(**json.loads(_record(output).read_bytes()))
        except FileNotFoundError:
            return cls()

    def save(self, output: str) -> None:
        if self != Validity():
            write_text(_record(output), json.dumps(asdict(self)))
        else:
            _record(output).unlink(missing_ok=True)

    def outdated_by(self) -> "Validity | None":
        """Today's state if it makes the stored file out of date, or else None."""
        now = replace(
            self,
            reads={path: digest_meaning(Path(path)) for path in self.reads},
            listings={path: digest_listing(Path(path)) for path in self.listings},
        )
        return now if self.retry or self.timed_out or now != self else None


def _record(output: str) -> Path:
    return RECORDS / f"{Path(output).name}.json"
