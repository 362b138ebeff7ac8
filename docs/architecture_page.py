"""The picture of the rules, from Snakemake's own DAG, and the folders, from their docstrings."""

import ast
import re
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from lapweave._utils.locations import PACKAGE, PIPELINE

# One dataset that is downloaded, and one method with a stored matrix, so that every step appears.
CONFIG = "experiments: {NAME: {datasets: [usps], methods: [lap]}}"


def rule_graph() -> str:
    with TemporaryDirectory() as folder:
        Path(folder, "config.yaml").write_text(CONFIG)
        command = [sys.executable, "-m", "snakemake", "--snakefile", str(PIPELINE / "Snakefile")]
        command += ["--configfile", "config.yaml", "--rulegraph"]
        dot = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    rules = dict(re.findall(r'(\d+)\[label = "(\w+)"', dot))
    edges = {(rules[tail], rules[head]) for tail, head in re.findall(r"(\d+) -> (\d+)", dot)}
    lines = [f"    {tail} --> {head}" for tail, head in sorted(edges) if head != "all"]
    return "\n".join(["```mermaid", "flowchart LR", *lines, "```"])


def folders() -> Iterator[tuple[str, str]]:
    """Each layer of the import contract, and its subfolders, with what its docstring says first."""
    settings = tomllib.loads((PIPELINE / "pyproject.toml").read_text())
    layers = settings["tool"]["importlinter"]["contracts"][0]["layers"]
    for name in re.findall(r"\w+", " ".join(layers).replace("__main__", "")):
        inner = sorted((PACKAGE / name).glob("[!_]*/__init__.py"))
        outer = PACKAGE / name / "__init__.py"
        for file in [outer, *inner] if outer.exists() else [PACKAGE / f"{name}.py"]:
            about = (ast.get_docstring(ast.parse(file.read_bytes())) or "").split("\n\n")[0]
            path = file.relative_to(PACKAGE).as_posix().removesuffix("__init__.py")
            yield f"`{path}`", about.replace("\n", " ")
