from lapweave.data.loading import load_dataset
from lapweave.data.scaling import prepared
from lapweave.pipeline.jobs.job import running
from lapweave.pipeline.recipes import FeatureRecipe
from lapweave.pipeline.store.datasets import write_dataset

with running() as job, job.storing() as file:
    recipe = job.recipe(FeatureRecipe)
    spec = recipe.spec.model_dump(exclude_defaults=True)
    dataset = load_dataset(spec, job.root / "data")
    write_dataset(file, dataset if recipe.scale_later else prepared(dataset, spec))
