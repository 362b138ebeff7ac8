"""Naming each job's output by a hash of its recipe, its inputs' names and the code that makes it.

A file that exists is therefore current, whatever its time and whatever Snakemake recalls.
"""

import inspect
import os
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from lapweave._utils.imports import with_imports
from lapweave._utils.locations import PACKAGE, PIPELINE
from lapweave.core.registry import Part
from lapweave.pipeline.plan import Plan
from lapweave.pipeline.store.digests import digest, digest_path, package_files
from lapweave.pipeline.store.validity import Validity

Recipe = dict[str, Any]
NOT_NUMERICAL = (
    "__main__.py",
    "archives",
    "cli",
    "config",
    "data",
    "labeling",
    "pipeline",
    "report",
)
SCRIPTS = PIPELINE / "workflow" / "scripts"


def plugins_of(parts: list[Part]) -> list[str]:
    return sorted({part.plugin for part in parts if part.plugin})


def users_files(parts: list[Part]) -> list[str]:
    """The plugins that hold these parts, and the modules of estimators that are not installed."""
    modules = [Path(inspect.getfile(resolve_name(part.name))) for part in parts if "." in part.name]
    return plugins_of(parts) + [
        os.path.relpath(module)
        for module in modules
        if "site-packages" not in module.parts and PACKAGE not in module.resolve().parents
    ]


@dataclass
class Jobs:
    plan: Plan = field(default_factory=Plan)
    _code: dict[tuple[str, tuple[Path, ...]], list[str]] = field(default_factory=dict)

    def sources(self, parts: list[Part]) -> list[Path]:
        """The package's files that these parts can run; users' code can call any method."""
        sources = [Path(part.source).resolve() for part in parts if part.plugin is None]
        if users_files(parts):
            sources += [
                file
                for file in package_files()
                if file.relative_to(PACKAGE).parts[0] not in NOT_NUMERICAL
            ]
        return sources

    def stored(
        self,
        rule: str,
        words: list[str],
        recipe: Recipe,
        inputs: dict[str, str],
        sources: list[Path] | None = None,
        data: list[str] | None = None,
    ) -> str:
        prefix = "-".join(re.sub(r"[^A-Za-z0-9_+]+", "_", word)[:40] for word in words)
        folder = {"featurize": "features", "evaluate": "curves"}.get(rule, rule)
        suffix = ".cnn.h5" if recipe.get("cnn") else ".h5"  # these have a rule of their own
        return self.add(
            rule, f"results/store/{folder}/{prefix}", suffix, recipe, inputs, sources, data
        )

    def add(
        self,
        rule: str,
        prefix: str,
        suffix: str,
        recipe: Recipe,
        inputs: dict[str, str],
        sources: list[Path] | None = None,
        data: list[str] | None = None,
        code: bool = True,
        files: Sequence[str] = (),
    ) -> str:
        key = rule, tuple(sources or ())
        if code and key not in self._code:
            self._code[key] = self.digests(with_imports([SCRIPTS / f"{rule}.py", *key[1]]))
        reads = [*(self._code[key] if code else ()), *self.digests(list(map(Path, data or ())))]
        # Contents count and places do not, so a reinstall or a moved checkout changes nothing.
        contents = sorted(self.plan.digests[path] for path in reads)
        ordered = [(path, self.plan.digests[path]) for path in map(str, map(Path, data or ()))]
        identity = digest([rule, recipe, inputs, contents, ordered])
        while lapse := Validity.of(output := f"{prefix}-{identity}{suffix}").lapse():
            identity = digest([identity, asdict(lapse)])
            self.digests(list(map(Path, lapse.reads)))  # so that undoing the edit is noticed too
        job = {"rule": rule, "recipe": recipe, "inputs": inputs, "reads": reads}
        self.plan.jobs.setdefault(output, job | {"files": list(files)})
        return output

    def digests(self, paths: list[Path]) -> list[str]:
        for path in paths:
            if str(path) not in self.plan.digests:
                self.plan.digests[str(path)] = digest_path(path)
        return list(map(str, paths))
