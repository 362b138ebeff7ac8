"""Where the outputs of pretrained models are kept when there is no project to keep them in."""

from pathlib import Path


def cache_folder() -> Path:
    """`~/.cache/lapweave` on Linux, unless XDG_CACHE_HOME names another place."""
    from platformdirs import user_cache_path

    return user_cache_path("lapweave")
