from lapweave.data.loading import load_dataset
from lapweave.data.scaling import prepared
from lapweave.pipeline.jobs.job import running
from lapweave.pipeline.store.datasets import write_dataset

with running() as job, job.storing() as file:
    spec = job.recipe["spec"]
    write_dataset(file, prepared(load_dataset(spec, job.root / "data"), spec))
