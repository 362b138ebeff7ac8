from lapweave.data.features.describe import thumbnails
from lapweave.data.loading import load
from lapweave.pipeline.jobs.job import running
from lapweave.pipeline.recipes import FeatureRecipe
from lapweave.pipeline.store.datasets import write_dataset

with running() as job, job.storing() as file:
    recipe = job.recipe(FeatureRecipe)
    dataset, encoder = load(recipe.spec, job.root / "data", scale=not recipe.scale_later)
    dataset.samples = thumbnails(encoder.items, dataset.y)
    write_dataset(file, dataset)
