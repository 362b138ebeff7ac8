"""A sentence encoder's files, and its settings as Sentence Transformers saves them."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lapweave._utils.errors import InputError, MachineError
from lapweave.data.spec import DEFAULT_ENCODER

NETWORKS = ("onnx/model.onnx", "model.onnx")
SETTINGS = ("modules.json", "1_Pooling/config.json", "sentence_bert_config.json")
NETWORK_FILES = (*NETWORKS, "onnx/model.onnx?data", "model.onnx?data", "tokenizer.json")
# Fixed commits, so that the default always gives the same embeddings. The first is an ONNX export
# of the second, without its settings.
DEFAULT_NETWORK = ("Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9")
DEFAULT_SETTINGS = (
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
)
POOLINGS = {
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_lasttoken": "lasttoken",
}
USUAL_MAX_TOKENS = 256


@dataclass(frozen=True)
class ModelFiles:
    network: Path
    weights: tuple[Path, ...]  # a large network keeps them in files beside it
    tokenizer: Path
    pooling: str  # how the tokens' vectors become one
    normalizes: bool
    max_tokens: int


def find_model(name: str) -> ModelFiles:
    if Path(name).is_dir():
        return _read(name, Path(name), Path(name))
    if name in (DEFAULT_ENCODER, DEFAULT_NETWORK[0], DEFAULT_SETTINGS[0]):
        network = _download(*DEFAULT_NETWORK, (NETWORKS[0], "tokenizer.json"))
        return _read(name, network, _download(*DEFAULT_SETTINGS, SETTINGS))
    repository = name if "/" in name else f"sentence-transformers/{name}"
    folder = _download(repository, None, NETWORK_FILES + SETTINGS)
    return _read(name, folder, folder)


def _download(repository: str, commit: str | None, files: tuple[str, ...]) -> Path:
    """The folder in Hugging Face's own cache. A commit's files, once there, need no network."""
    from huggingface_hub import hf_hub_download, snapshot_download

    try:
        if commit is None:
            return Path(snapshot_download(repository, allow_patterns=list(files)))
        paths = [hf_hub_download(repository, file, revision=commit) for file in files]
        return Path(paths[0].removesuffix(files[0]))
    except Exception as error:  # the hub's client and its HTTP library share no base class
        cause = str(error).strip().partition("\n")[0]
        raise MachineError(
            f"cannot download the sentence encoder {repository}: {cause} "
            "Set `encoder` to another name, to a folder, or to tfidf"
        ) from error


def _read(name: str, folder: Path, settings: Path) -> ModelFiles:
    """Without settings, a model is taken to be of the usual kind: a mean, of unit length."""
    networks = [folder / file for file in NETWORKS if (folder / file).is_file()]
    if not networks or not (folder / "tokenizer.json").is_file():
        raise InputError(
            f"the sentence encoder {name} must have tokenizer.json, and {' or '.join(NETWORKS)}"
        )
    modules, pooling, limits = (_json(settings / file) for file in SETTINGS)
    layers = [module["type"].rpartition(".")[2] for module in modules or ()]
    modes = [
        str(value) if key == "pooling_mode" else POOLINGS.get(key, key)
        for key, value in (pooling or {"pooling_mode": "mean"}).items()
        if key.startswith("pooling_mode") and value
    ]
    if other := set(layers) - {"Transformer", "Pooling", "Normalize"}:
        raise InputError(f"the sentence encoder {name} has a {min(other)} layer, which is not run")
    if len(modes) != 1 or modes[0] not in POOLINGS.values():
        raise InputError(f"the sentence encoder {name} pools by {modes}, which is not supported")
    return ModelFiles(
        networks[0],
        tuple(sorted(networks[0].parent.glob("model.onnx?data"))),
        folder / "tokenizer.json",
        modes[0],
        "Normalize" in layers or not layers,
        (limits or {}).get("max_seq_length") or USUAL_MAX_TOKENS,
    )


def _json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes()) if path.is_file() else None
    except ValueError as error:
        raise InputError(f"cannot read {path}: {error}") from error
