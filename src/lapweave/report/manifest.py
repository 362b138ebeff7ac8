"""manifest.json: the config, data, code and machine that an experiment's results came from."""

import json
import math
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel

from lapweave._utils.errors import InputError
from lapweave.config.schema import Config
from lapweave.selection.metric_descriptions import MetricDescription


class VersionedFile(BaseModel, defer_build=True):
    """A JSON file that records its format, so that an older lapweave can refuse a newer one."""

    FORMAT: ClassVar[int] = 1  # the one that this version writes
    format: int

    @classmethod
    def read(cls, path: Path) -> Self:
        content = json.loads(path.read_bytes())
        if content["format"] > cls.FORMAT:
            raise InputError(f"{path} has format {content['format']}; upgrade lapweave to read it")
        return cls.model_validate(content)


class CurveFiles(BaseModel, defer_build=True):
    """The stored files behind one curve: one method on one dataset, along one axis of the sweep."""

    dataset: str
    method: str
    sweep: str
    file: str  # its scores and predictions
    features: str
    splits: str
    neighbors: str | None = None
    matrices: str | None = None


class DatasetRecord(BaseModel, defer_build=True):
    base: str | None  # the catalog's dataset that it comes from; None for a user's own
    points: int
    features: int
    classes: list[str]
    fingerprint: str
    held_out: float  # the share of the points that are kept out of the graph
    splits: list[str]  # a digest for each repeat
    held_out_sets: int | None = None  # how many different ones there are, if some recur


class Manifest(VersionedFile):
    experiment: str
    config: Config  # with this experiment alone
    metrics: list[str]
    cells: int
    failed: int
    datasets: dict[str, DatasetRecord]
    curves: list[CurveFiles]
    store: list[str]  # every stored file behind the scores
    # The digests of lapweave's source files and of the user's files, by path.
    code: dict[str, str]
    data_files: dict[str, str]
    plugin_files: dict[str, str]
    # If the scores were computed in several environments, a value lists all, as in "1.6, 1.9".
    version: str
    packages: dict[str, str]
    hardware: dict[str, str | int | None]
    # Version 0.1.0 wrote none of these.
    skipped: int = 0  # cells, which do not count as failed
    figures: list[str] | None = None
    order: dict[str, list[str]] | None = None  # of `methods` and `datasets`, as they were listed
    statistics: int = 1  # the `STATISTICS_VERSION` that the tables were computed with
    scores_checksum: str | None = None
    # Kept here so that reading results never has to run a plugin.
    plugin_metrics: dict[str, MetricDescription] = {}
    plugin_data: list[str] = []  # those of `plugin_files` that datasets and descriptors read


def read_manifest(folder: Path) -> Manifest:
    path = folder / "manifest.json"
    try:
        return Manifest.read(path)
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged or missing; delete it and run again") from error


def as_json(model: BaseModel) -> str:
    """The keys that the model was given, without the defaults of the others."""
    content = _infinity_as_text(model.model_dump(exclude_unset=True))
    return json.dumps(content, indent=1, sort_keys=True) + "\n"


def _infinity_as_text(value: Any) -> Any:
    """JSON has no infinity. A config reads the text "inf" back as one."""
    if isinstance(value, dict):
        return {key: _infinity_as_text(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_infinity_as_text(inner) for inner in value]
    return "inf" if value == math.inf else value
