"""Running users' plugin files, whose decorators register their functions."""

import sys
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from lapweave._utils.errors import InputError, cause_of
from lapweave.core.namespaces import NAMESPACES


def load_plugins(paths: list[str]) -> None:
    """Run the files, and note with each function which of them registered it."""
    sources: dict[str, str] = {}
    for path in paths:
        before = {each for namespace in NAMESPACES for each in namespace.found.values()}
        _run(Path(path))
        for namespace in NAMESPACES:
            for name, each in namespace.found.items():
                if each in before or each.is_built_in:
                    continue
                called = f"the {namespace.what} {name!r}"
                if sources.setdefault(called, each.source) != each.source:
                    raise InputError(f"{sources[called]} and {path} both define {called}")
                namespace.found[name] = replace(each, plugin=path)


def _run(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"the plugin {path} does not exist")
    module = ModuleType(f"lapweave_plugin_{path.stem}")
    module.__file__, sys.modules[module.__name__] = str(path.resolve()), module
    sys.path.append(str(path.resolve().parent))  # for the helper files beside it
    try:
        exec(compile(path.read_bytes(), module.__file__, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"the plugin {path} failed: {cause_of(error)}") from error
