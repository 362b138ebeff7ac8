from lapweave.data.catalog.entries import entry
from lapweave.data.catalog.reading import fetch
from lapweave.pipeline.jobs.job import running
from lapweave.pipeline.recipes import DownloadRecipe

with running() as job, job.stamping():
    fetch(entry(job.recipe(DownloadRecipe).entry["name"]), job.root / "data")
