from lapweave.pipeline.jobs.job import running
from lapweave.pipeline.recipes import PlotRecipe
from lapweave.pipeline.store import hdf5
from lapweave.report.figures.drawing import draw_figures
from lapweave.report.results import Results

with running() as job, job.stamping() as folder:
    draw_figures(
        Results.read(folder),
        job.recipe(PlotRecipe).figures,
        lambda file, names: hdf5.get_all(job.root / file, names),
        folder / "figures",
    )
