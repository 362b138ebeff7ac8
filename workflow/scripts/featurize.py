from lapweave.data.features.describe import thumbnails
from lapweave.data.loading import load
from lapweave.data.spec import DEFAULT_ENCODER
from lapweave.pipeline.jobs.job import running
from lapweave.pipeline.recipes import FeatureRecipe
from lapweave.pipeline.store.datasets import write_dataset

with running() as job, job.storing() as file:
    recipe = job.recipe(FeatureRecipe)
    # A fixed default, so that results do not depend on what is installed.
    dataset, encoder = load(
        recipe.spec,
        job.root / "data",
        scale=not recipe.scale_later,
        default_encoder=DEFAULT_ENCODER,
    )
    if encoder.items.id_columns:
        print(f"Ids, not used as features: {', '.join(map(repr, encoder.items.id_columns))}.")
    for note in encoder.notes:
        print(note)
    dataset.samples = thumbnails(encoder.items, dataset.y)
    write_dataset(file, dataset)
