from lapweave.datasets.loading import load_dataset
from lapweave.datasets.scaling import prepared
from lapweave.experiment.features import write_dataset
from lapweave.experiment.job import running

with running() as job, job.storing() as file:
    spec = job.recipe["spec"]
    write_dataset(file, prepared(load_dataset(spec, job.root / "data"), spec))
