from lapweave.pipeline.jobs.job import running
from lapweave.report.figures.drawing import draw_figures
from lapweave.report.results import Results

with running() as job, job.stamping() as folder:
    draw_figures(Results.read(folder), job.recipe, job.root, folder / "figures")
