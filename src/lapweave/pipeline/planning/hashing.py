"""Naming each job's output by a hash of its recipe, its inputs' names and the code that makes it.

A file that exists is therefore up to date, regardless of file times and Snakemake's metadata.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel

from lapweave._utils.locations import PACKAGE, SCRIPTS
from lapweave._utils.sources import with_imports
from lapweave.pipeline.plan import Cost, Plan, PlannedJob
from lapweave.pipeline.store.digests import digest, digest_meaning, digest_path
from lapweave.pipeline.store.validity import Validity

# No result depends on these: recipes are hashed by their values, and the version is only recorded.
DECLARATIONS = frozenset(
    PACKAGE / name for name in ("pipeline/plan.py", "pipeline/recipes.py", "_utils/version.py")
)


@dataclass
class PlanBuilder:
    plan: Plan = field(default_factory=Plan)
    _code: dict[tuple[Path, ...], str] = field(default_factory=dict)

    def add(
        self,
        rule: str,
        pattern: str,
        recipe: BaseModel | None,
        inputs: Mapping[str, list[str]],
        *,
        code: Sequence[Path] = (),
        users_files: Sequence[str] = (),
        files: Sequence[str] = (),
        cost: Cost | None = None,
        divisible_by: str | None = None,
    ) -> str:
        """Add a job, and return its output: `pattern` with the job's hash in place of `*`.

        The job's code is its rule's script, `code`, and all that they import. `divisible_by` names
        a list in the recipe whose entries are computed independently of each other.
        """
        values = recipe.model_dump(exclude_defaults=True) if recipe else {}
        sources = self._code_digest((SCRIPTS / f"{rule}.py", *code))
        users = list(map(str, map(Path, users_files)))
        # A download is the same file whatever code fetches it.
        parts = [rule, values, inputs, rule != "fetch" and sources, list(map(self.watch, users))]
        identity = digest(parts)
        while change := Validity.of(output := pattern.replace("*", identity)).outdated_by():
            identity = digest([identity, vars(change)])
            for path in change.reads:  # so that undoing the edit is noticed too
                self.watch(path)
        job = PlannedJob(rule, values, dict(inputs), sources, users, list(files), cost or Cost())
        if divisible_by:
            job.family = self._family(job, divisible_by)
        self.plan.jobs.setdefault(output, job)
        return output

    def _family(self, job: PlannedJob, varied: str) -> str:
        inputs = [self.plan.jobs[source].family or source for source in job.sources]
        return digest([job.rule, job.recipe | {varied: None, "time_limit": None}, inputs, job.code])

    def _code_digest(self, roots: tuple[Path, ...]) -> str:
        if roots not in self._code:
            files = list(map(str, with_imports(roots, DECLARATIONS)))
            # Contents count and places do not, so a reinstall or a moved checkout changes nothing.
            self._code[roots] = digest(sorted(map(self.watch, files)))
            self.plan.code[self._code[roots]] = files
        return self._code[roots]

    def watch(self, path: str) -> str:
        """Make the plan depend on a file, and return what the file adds to a hash."""
        meanings = self.plan.meanings
        if path not in meanings:
            self.plan.digests[path] = exact = digest_path(Path(path))
            meanings[path] = digest_meaning(Path(path)) if path.endswith(".py") else exact
        return meanings[path]
