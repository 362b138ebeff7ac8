from lapweave.config.plugin_options import data_functions
from lapweave.core.plugins import load_plugins
from lapweave.data.features.describe import thumbnails
from lapweave.data.loading import load
from lapweave.data.spec import DEFAULT_ENCODER
from lapweave.pipeline.jobs.job import running
from lapweave.pipeline.jobs.plugin_reads import ReadFiles
from lapweave.pipeline.recipes import FeatureRecipe
from lapweave.pipeline.store.datasets import write_dataset

with running() as job, job.storing() as file:
    recipe = job.recipe(FeatureRecipe)
    # Only the plugins are watched: the plan knows the files that lapweave itself reads.
    with ReadFiles() as watched:
        load_plugins(recipe.plugins)
    # A fixed default, so that results do not depend on what is installed.
    dataset, encoder = load(
        recipe.spec,
        job.root / "data",
        scale=not recipe.scale_later,
        default_encoder=DEFAULT_ENCODER,
        around_plugin=watched,
    )
    for plugin, options in data_functions(recipe.spec):
        watched.add_named_files(plugin, options)
    job.depend_on(watched)
    if encoder.items.id_columns:
        print(f"Ids, not used as features: {', '.join(map(repr, encoder.items.id_columns))}.")
    for note in encoder.notes:
        print(note)
    dataset.samples = thumbnails(encoder.items, dataset.y)
    write_dataset(file, dataset)
