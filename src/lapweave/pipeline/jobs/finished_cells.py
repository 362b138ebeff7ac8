"""The cells of a curve that earlier jobs of its family have computed."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lapweave._utils.errors import MachineError
from lapweave.config.formatting import as_text
from lapweave.pipeline.jobs.cells import Outcome
from lapweave.pipeline.recipes import Condition, CurveRecipe
from lapweave.pipeline.store import hdf5
from lapweave.pipeline.store.digests import digest


class FinishedCells:
    def __init__(self, relatives: list[Path], recipe: CurveRecipe) -> None:
        self._recipe = recipe
        # By condition and repeat: the outcome, its file, and its place in there.
        self._found: dict[tuple[str, int], tuple[Outcome, Path, int]] = {}
        missing = set(map(_identity, recipe.conditions))
        for path in relatives:
            with suppress(MachineError):  # a damaged file is passed over, since it is no input
                missing -= self._take(path, missing)

    def of(self, condition: Condition, repeats: list[int]) -> list[Outcome]:
        """An outcome for each repeat, or none unless all of them succeeded."""
        identity = _identity(condition)
        if any((identity, repeat) not in self._found for repeat in repeats):
            return []
        try:
            return [self._whole(*self._found[identity, repeat]) for repeat in repeats]
        except MachineError:
            return []

    def _whole(self, outcome: Outcome, path: Path, place: int) -> Outcome:
        if not self._recipe.store_scores:
            return outcome
        return replace(outcome, scores=hdf5.get(path, f"scores/{place}"))

    def _take(self, path: Path, wanted: set[str]) -> set[str]:
        """Keep the file's cells under the wanted conditions, and return which those were."""
        recipe = CurveRecipe(**hdf5.get(path, "header")["recipe"])
        places = {
            (condition.value, as_text(condition.labeled)): identity
            for condition in recipe.conditions
            if (identity := _identity(condition)) in wanted
        }
        if places:
            columns = hdf5.get_all(path, ["rows", "predicted", "scored"])
            for place, outcome in enumerate(map(Outcome, *columns)):
                row = outcome.row
                taken = places.get((row["value"], row["labeled"]))
                is_in_time = row["seconds"] <= (self._recipe.time_limit or row["seconds"])
                if taken and outcome.is_ok and is_in_time:
                    self._found[taken, row["repeat"]] = outcome, path, place
        return set(places.values())


def _identity(condition: Condition) -> str:
    return digest(condition.model_dump())
