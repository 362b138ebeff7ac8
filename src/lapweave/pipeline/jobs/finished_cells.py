"""The cells of a curve that earlier jobs of its family have computed."""

from contextlib import suppress
from pathlib import Path

from lapweave._utils.errors import MachineError
from lapweave.config.formatting import as_text
from lapweave.pipeline.jobs.evaluation import Outcome
from lapweave.pipeline.recipes import Condition, CurveRecipe
from lapweave.pipeline.store import hdf5
from lapweave.pipeline.store.digests import digest


class FinishedCells:
    def __init__(self, relatives: list[Path], conditions: list[Condition]) -> None:
        self._outcomes: dict[tuple[str, int], Outcome] = {}  # by condition and repeat
        missing = set(map(_identity, conditions))
        for path in relatives:
            with suppress(MachineError):  # a damaged file is passed over, since it is no input
                missing -= self._take(path, missing)

    def of(self, condition: Condition, repeats: list[int]) -> list[Outcome]:
        """An outcome for each repeat, or none unless all of them succeeded."""
        identity = _identity(condition)
        found = [self._outcomes.get((identity, repeat)) for repeat in repeats]
        outcomes = [outcome for outcome in found if outcome and outcome.row["status"] == "ok"]
        return outcomes if len(outcomes) == len(repeats) else []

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
            for row, predicted, scored in zip(*columns, strict=True):
                if place := places.get((row["value"], row["labeled"])):
                    self._outcomes[place, row["repeat"]] = Outcome(row, predicted, scored)
        return set(places.values())


def _identity(condition: Condition) -> str:
    return digest(condition.model_dump())
