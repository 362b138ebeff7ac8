"""The acquisitions that an experiment lists, and the checks of its active-learning protocol."""

from lapweave._utils.errors import InputError, require_known
from lapweave.config.schema import Config, Experiment, Settings
from lapweave.config.validation import at
from lapweave.core.option_checks import checked
from lapweave.core.options import Options
from lapweave.core.registry import Part, acquisition_names, find_acquisition
from lapweave.pipeline.recipes import Questions

DEFAULT_POOL = "50%"
WHOLE_POOL = "100%"


def questions_of(
    config: Config, experiment: Experiment, settings: Settings
) -> dict[str, Questions]:
    """How each listed acquisition is asked, by its name. Empty without active learning."""
    if (active := experiment.active) is None:
        return {}
    if settings.sweep or settings.joint:
        raise InputError(
            "the rounds are the only axis, so remove `sweep` and `joint`; "
            "to compare options, list variants of a method or an acquisition"
        )
    if "labeled" in settings.set:
        raise InputError("give the first labels as `start` here, and not as `labeled` in `set`")
    if experiment.tune_at:
        raise InputError("each round tunes on its own labels, so remove `tune_at`")
    pool = active.pool or (WHOLE_POOL if settings.train else DEFAULT_POOL)
    is_drawn = settings.train or (active.start and experiment.splits != "official")
    if pool == WHOLE_POOL and not is_drawn and experiment.repeat_count > 1:
        raise InputError(
            "with the whole pool and no random start, most acquisitions ask the same in every "
            "repeat, so the intervals would be too narrow. Give a smaller `pool`, a random "
            "`start`, or `repeats: 1`"
        )
    questions = {}
    for name in sorted(set(active.acquisitions)):
        with at("acquisitions"):
            part, options = _resolved(config, name)
        questions[name] = Questions(
            acquisition=part.name, options=options, batch=active.batch, pool=pool
        )
    return questions


def _resolved(config: Config, name: str, seen: tuple[str, ...] = ()) -> tuple[Part, Options]:
    """The acquisition behind a name, with the options that its variants fix."""
    if name not in config.acquisitions or name in seen:
        require_known("acquisition", [name], [*acquisition_names(), *config.acquisitions])
        return find_acquisition(name), {}
    with at(name):
        if "/" in name:
            raise InputError("the name cannot contain /, which joins it to a method's")
        own = config.acquisitions[name]
        part, options = _resolved(config, own.base, (*seen, name))
        return part, options | checked(own.model_extra or {}, part.options)
