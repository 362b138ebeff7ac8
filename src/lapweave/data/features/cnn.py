"""Images as the penultimate-layer activations of a pretrained timm network."""

import hashlib
import json
import re
import warnings
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from lapweave._utils.errors import InputError, MachineError
from lapweave._utils.files import replacing
from lapweave._utils.progress import progress
from lapweave.data.features.images import ImageReader
from lapweave.data.io.listing import DataFile

PACKAGES = ("timm", "torch", "torchvision")
BATCH = 16
# timm would run this network on 518 by 518 pixels, which takes over five times as long. With a
# fixed commit it always gives the same features, and needs no connection once it is downloaded.
DINOV2 = "dinov2-small"
DINOV2_WEIGHTS = "timm/vit_small_patch14_dinov2.lvd142m@4610ca143709d58a633b6397a74412c2c3842454"
DINOV2_INPUT = (3, 224, 224)


def is_installed() -> bool:
    return all(map(find_spec, PACKAGES))


def describe(
    files: Sequence[DataFile], reader: ImageReader, *, model: str, cache: Path
) -> np.ndarray:
    """Run `model` (a timm name, a local folder or `dinov2-small`) on each image.

    Activations are stored in `cache` under hashes of the network and of its input, so an
    interrupted extraction resumes, and a cached activation cannot be stale.
    """
    timm, torch = _libraries()
    network = _load(timm, model)
    prepare = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
    folder = cache / _network_digest(network, f"{timm.__version__} {torch.__version__}")
    device = "cuda" if torch.cuda.is_available() else "cpu"
    # Reduced-precision convolutions would make a GPU's features differ from a CPU's.
    torch.backends.cudnn.allow_tf32 = False
    network.to(device, memory_format=torch.channels_last)

    def network_input(file: DataFile) -> Any:
        image = reader.open(file, "RGB")
        is_high_depth = isinstance(image, np.ndarray)
        return prepare(torch.from_numpy(image).permute(2, 0, 1) if is_high_depth else image)

    rows = []
    for start in progress(range(0, len(files), BATCH), f"{model}, batches"):
        images = [network_input(file) for file in files[start : start + BATCH]]
        paths = [folder / f"{_digest('', [image])}.npy" for image in images]
        known = {path: row for path in paths if (row := _cached(path)) is not None}
        if missing := {p: image for p, image in zip(paths, images, strict=True) if p not in known}:
            with torch.inference_mode():
                activations = network(torch.stack(list(missing.values())).to(device)).cpu().numpy()
            for path, activation in zip(missing, activations, strict=True):
                known[path] = activation
                _keep(path, activation)
        rows += [known[path] for path in paths]
    return np.stack(rows)


def model_digest(model: str) -> str:
    """A hash of the network's design, input and weights, without the libraries' versions."""
    timm, _ = _libraries()
    network = _load(timm, model)
    # A folder repeats these defaults, and must still match the same network by its name.
    repeated = ("in_chans", "num_classes", "global_pool")
    arguments = getattr(network, "pretrained_model_args", {})
    pooling = getattr(network, "global_pool", None)
    settings = [
        network.pretrained_cfg.get("architecture"),
        {key: value for key, value in arguments.items() if key not in repeated},
        str(getattr(pooling, "pool_type", pooling)),
        timm.data.resolve_model_data_config(network),
    ]
    return _digest(json.dumps(settings, sort_keys=True), [*network.state_dict().values()])


def _libraries() -> tuple[Any, Any]:
    try:
        import timm
        import torch
    except ImportError as error:
        raise MachineError(
            "CNN features need PyTorch and timm: run `make cnn` in a checkout, "
            "or install lapweave with its `cnn` extra"
        ) from error
    return timm, torch


def _load(timm: Any, model: str) -> Any:
    is_folder = Path(model).is_dir()
    name, settings = f"local-dir:{model}" if is_folder else model, {}
    if name == DINOV2:
        name, settings = f"hf-hub:{DINOV2_WEIGHTS}", {"input_size": DINOV2_INPUT}
    try:
        network = timm.create_model(name, pretrained=True, pretrained_cfg_overlay=settings)
    except Exception as error:  # timm and its hub client share no base class
        if is_folder or not isinstance(error, OSError):
            raise InputError(f"cannot load the model {model!r}: {error}") from error
        cause = str(error).strip().partition("\n")[0]
        raise MachineError(
            f"cannot download the network {model} from Hugging Face. Try again with a connection, "
            "or give as `features` (--features) a folder that holds a timm model, or pixels. "
            f"The cause: {cause}"
        ) from error
    network.reset_classifier(0)
    return network.eval()


def _cached(path: Path) -> np.ndarray | None:
    """A stored activation, or None if it is missing or damaged and must be computed."""
    try:
        return np.load(path)
    except (OSError, ValueError, EOFError):
        return None


def _keep(path: Path, activation: np.ndarray) -> None:
    """A cache that cannot be written only costs time."""
    try:
        with replacing(path) as scratch:
            np.save(scratch, activation)
    except OSError as error:
        warnings.warn(
            f"activations cannot be kept in {path.parent}: {error.strerror}", stacklevel=1
        )


def _network_digest(network: Any, versions: str) -> str:
    """A hash of the code's versions, each layer's class and settings, and the weights.

    Weights alone are not enough: networks that share them can differ in their activation
    function, strides, pooling or number of attention heads.
    """
    # These hold only the network's origin and preprocessing; the prepared input has its own hash.
    provenance = ("pretrained_cfg", "default_cfg", "pretrained_model_args")
    layers = [
        (
            name,
            type(layer),
            {k: v for k, v in vars(layer).items() if k[0] != "_" and k not in provenance},
        )
        for name, layer in network.named_modules()
    ]
    without_addresses = re.sub(r" at 0x\w+", "", repr(layers))
    return _digest(versions + without_addresses, [*network.parameters(), *network.buffers()])


def _digest(text: str, tensors: list[Any]) -> str:
    digest = hashlib.sha256(text.encode())
    for tensor in tensors:
        digest.update(f"{tensor.dtype}{tuple(tensor.shape)}".encode())
        digest.update(np.ascontiguousarray(tensor.detach().numpy()).data)
    return digest.hexdigest()[:24]
