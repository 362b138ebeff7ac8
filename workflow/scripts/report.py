from lapweave.experiment.job import running
from lapweave.files import write_text
from lapweave.report.page import page
from lapweave.report.results import Results

with running() as job, job.stamping() as folder:
    write_text(folder / "report.html", page(Results.read(folder), folder / "figures"))
