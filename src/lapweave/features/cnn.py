"""The layer before the classifier of a pretrained timm network."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lapweave.datasets.members import Member
from lapweave.errors import InputError, MachineError
from lapweave.features.images import open_image
from lapweave.files import replacing
from lapweave.progress import progress

BATCH = 16


def describe(files: Sequence[Member], *, model: str, cache: Path) -> np.ndarray:
    """Run `model`, a timm name or a local folder, on each image.

    Activations are kept in `cache` under a hash of the weights and the network's input, so an
    interrupted extraction resumes, and a kept activation cannot be stale.
    """
    try:
        import timm
        import torch
    except ImportError as error:
        raise MachineError(
            "CNN features need PyTorch and timm: run `make cnn` in a checkout, "
            "or install lapweave with its `cnn` extra"
        ) from error

    network = _load(timm, model)
    prepare = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
    folder = cache / _digest(*(weights.numpy() for weights in network.state_dict().values()))
    device = "cuda" if torch.cuda.is_available() else "cpu"
    # Reduced-precision convolutions would make a GPU's features differ from a CPU's.
    torch.backends.cudnn.allow_tf32 = False
    network.to(device, memory_format=torch.channels_last)

    rows = []
    for start in progress(range(0, len(files), BATCH), f"{model}, batches"):
        images = [prepare(open_image(file, "RGB")) for file in files[start : start + BATCH]]
        paths = [folder / f"{_digest(image.numpy())}.npy" for image in images]
        missing = {
            path: image for path, image in zip(paths, images, strict=True) if not path.exists()
        }
        if missing:
            with torch.inference_mode():
                activations = network(torch.stack(list(missing.values())).to(device)).cpu().numpy()
            for path, activation in zip(missing, activations, strict=True):
                with replacing(path) as scratch:
                    np.save(scratch, activation)
        rows += [_kept(path) for path in paths]
    return np.stack(rows)


def _load(timm: Any, model: str) -> Any:
    name = f"local-dir:{model}" if Path(model).is_dir() else model
    try:
        network = timm.create_model(name, pretrained=True)
    except Exception as error:  # timm and its hub client share no base class
        raise InputError(f"cannot load the model {model!r}: {error}") from error
    network.reset_classifier(0)
    return network.eval()


def _kept(path: Path) -> np.ndarray:
    try:
        return np.load(path)
    except (ValueError, EOFError) as error:
        raise MachineError(f"{path} is damaged; delete it and run again") from error


def _digest(*arrays: np.ndarray) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:24]
