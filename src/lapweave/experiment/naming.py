"""Naming each job's output by a hash of its recipe, its inputs' names and the code that makes it.

A file that exists is therefore current, whatever its time and whatever Snakemake recalls.
"""

import inspect
import re
import sysconfig
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from lapweave.experiment.identity import digest, digest_path, package_files, with_imports
from lapweave.experiment.plan import Plan
from lapweave.home import PACKAGE, PIPELINE
from lapweave.registry import Part

Recipe = dict[str, Any]
NOT_NUMERICAL = ("archives", "cli.py", "experiment", "prediction", "report")
SCRIPTS = PIPELINE / "workflow" / "scripts"


@dataclass
class Jobs:
    plugin_files: list[str]
    plan: Plan = field(default_factory=Plan)
    _code: dict[tuple[str, tuple[Path, ...]], list[str]] = field(default_factory=dict)

    def plugins(self, parts: list[Part]) -> list[str]:
        sources = {Path(part.source) for part in parts}
        outside = {source for source in sources if PACKAGE not in source.parents}
        if not outside:
            return []
        files = {path: Path(path).resolve() for path in sorted(self.plugin_files)}
        return [
            path for path, file in files.items() if outside & {*with_imports([file], file.parent)}
        ]

    def sources(self, parts: list[Part]) -> list[Path]:
        sources = [Path(part.source).resolve() for part in parts]
        outside = [Path(path).resolve() for path in self.plugins(parts)]
        for part in (part for part in parts if "." in part.name):
            file = Path(inspect.getfile(resolve_name(part.name))).resolve()
            if Path(sysconfig.get_path("purelib")).resolve() not in file.parents:
                outside.append(file)
        if outside:  # a user's code can call any method by name
            sources += [
                file
                for file in package_files()
                if file.relative_to(PACKAGE).parts[0] not in NOT_NUMERICAL
            ]
        return sources + [found for file in outside for found in with_imports([file], file.parent)]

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
    ) -> str:
        key = rule, tuple(sources or ())
        if code and key not in self._code:
            self._code[key] = self.digests(with_imports([SCRIPTS / f"{rule}.py", *key[1]]))
        reads = [*(self._code[key] if code else ()), *self.digests(list(map(Path, data or ())))]
        # Contents count and places do not, so a reinstall or a moved checkout changes nothing.
        contents = sorted(self.plan.digests[path] for path in reads)
        ordered = [(path, self.plan.digests[path]) for path in map(str, map(Path, data or ()))]
        output = f"{prefix}-{digest([rule, recipe, inputs, contents, ordered])}{suffix}"
        self.plan.jobs.setdefault(
            output, {"rule": rule, "recipe": recipe, "inputs": inputs, "reads": reads}
        )
        return output

    def digests(self, paths: list[Path]) -> list[str]:
        for path in paths:
            if str(path) not in self.plan.digests:
                self.plan.digests[str(path)] = digest_path(path)
        return list(map(str, paths))
