"""What the fork server does once, so that no job has to: imports, and loading compiled code."""

import ast
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from lapweave._utils.environment import environment
from lapweave._utils.locations import NUMERICAL, PACKAGE
from lapweave.data.spec import Model
from lapweave.pipeline import recipes
from lapweave.pipeline.jobs.job import Job

# These use the solvers and the search, which the package otherwise imports only when it must.
NUMERICAL_RULES = ("neighbors", "matrices", "evaluate")


def preload(script: str, plan_file: str, output: str) -> None:
    known = set(sys.modules)
    with suppress(Exception):  # the job will meet the same error, and report it
        job = Job.making(plan_file, output)
        code = job.plan.code[job.planned.code]
        tree = ast.parse(Path(script).read_bytes())
        tree.body = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
        exec(compile(tree, script, "exec"), {})
        for recipe in vars(recipes).values():
            if isinstance(recipe, type) and issubclass(recipe, Model):
                recipe.model_rebuild()  # pydantic otherwise builds its validator at first use
        if job.planned.rule in NUMERICAL_RULES:
            for source in filter(lambda path: path.is_relative_to(PACKAGE), map(Path, code)):
                parts = source.relative_to(PACKAGE).with_suffix("").parts
                if parts[0] in NUMERICAL:
                    import_module(".".join(["lapweave", *parts]))
            import_module("lapweave.numerics.compiling").load_cached()
        environment()
        # Code that was edited just now must not serve later jobs, even if the edit is undone.
        if known != sys.modules.keys() and (changed := job.plan.changed(code)):
            sys.exit(f"lapweave: {changed[0]} changed during the run; run again")
