"""What a run shows while it works. Snakemake's own messages still go whole to its log file."""

import logging
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Any

from snakemake.common import NOTHING_TO_BE_DONE_MSG
from snakemake.logging import logger
from snakemake_interface_logger_plugins.common import LogEvent
from tqdm import tqdm

WARNING = re.compile(r"^lapweave: .*|\b\w*Warning: .*", re.MULTILINE)
LINES_OF_PROGRESS = 8  # at most, where the output is a file or a pipe
SECONDS_BETWEEN_LINES = 10


class Terminal(logging.Filter):
    """Filters Snakemake's screen output down to progress, distinct warnings and errors."""

    def __init__(self, workflow: Any, when_up_to_date: Callable[[], None]) -> None:
        super().__init__()
        self._workflow = workflow
        self._when_up_to_date = when_up_to_date
        asked = workflow.output_settings
        self._is_brief = not (
            asked.verbose or asked.printshellcmds or asked.debug_dag or asked.quiet
        )
        self._is_running = False  # `--dag`, `--summary` and the like never start a run
        self._has_failed = False
        self._logs: dict[int, list[str]] = {}  # by job
        self._said: set[str] = set()
        self._progress: Progress | None = None

    def attach(self) -> None:
        for handler in logger.handlers:
            if handler.name == "DefaultStreamHandler":
                handler.filters.insert(0, self)

    def close(self) -> None:
        if self._progress:
            self._progress.close()

    def filter(self, record: logging.LogRecord) -> bool:
        fields = vars(record)
        event = fields.get("event")
        self._is_running |= event == LogEvent.WORKFLOW_STARTED
        if not self._is_running:
            return True
        self._has_failed |= record.levelno >= logging.ERROR
        if event == LogEvent.JOB_INFO:
            self._logs[fields["jobid"]] = fields["log"]
        elif event == LogEvent.JOB_FINISHED:
            self._repeat_warnings(self._logs.pop(fields["job_id"], []))
        elif record.msg == NOTHING_TO_BE_DONE_MSG:
            self._when_up_to_date()
        if self._is_brief:
            self._show(record)
        return not self._is_brief

    def _show(self, record: logging.LogRecord) -> None:
        fields = vars(record)
        event = fields.get("event")
        if event == LogEvent.RUN_INFO:
            self._progress = Progress(fields["stats"]["total"])
        elif event == LogEvent.PROGRESS and self._progress:
            self._progress.advance_to(fields["done"])
        elif event in (LogEvent.JOB_ERROR, LogEvent.GROUP_ERROR):
            for job in fields.get("job_error_info", [fields]):
                logs = ", ".join([*job["log"], *fields.get("aux_logs", [])])
                self._say(f"The rule {job['rule_name']} failed. Its log: {logs}")
            if not self._workflow.local_exec:  # such as a time limit, which no job's log tells
                self._say(record.getMessage())
        elif self._is_news(record):
            self._say(record.getMessage())

    def _is_news(self, record: logging.LogRecord) -> bool:
        text = record.getMessage()
        if record.levelno >= logging.WARNING:
            return "CalledProcessError" not in text  # the job has said why it failed
        if text.startswith("Complete log"):
            return self._has_failed
        return text == NOTHING_TO_BE_DONE_MSG or record.module == "conda"

    def _repeat_warnings(self, logs: list[str]) -> None:
        for log in logs:
            with suppress(OSError):  # a cluster's file system may not show it yet
                for warning in WARNING.findall(Path(log).read_text("utf-8", errors="replace")):
                    self._say(warning)

    def _say(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            tqdm.write(text, file=sys.stderr)


class Progress:
    """A bar on a terminal, and a few lines elsewhere. The time left assumes equally long jobs."""

    def __init__(self, jobs: int) -> None:
        shape = "{n} of {total} jobs |{bar}| {elapsed}, about {remaining} left"
        self._bar = tqdm(total=jobs, bar_format=shape, smoothing=0, leave=False, disable=None)
        self._jobs = jobs
        self._started = self._printed_at = monotonic()
        self._printed = 0

    def advance_to(self, done: int) -> None:
        if not self._bar.disable:
            self._bar.update(done - self._bar.n)
            return
        now = monotonic()
        is_due = now - self._printed_at > SECONDS_BETWEEN_LINES
        if is_due and done - self._printed >= self._jobs / LINES_OF_PROGRESS:
            left = tqdm.format_interval((now - self._started) * (self._jobs / done - 1))
            print(f"{done} of {self._jobs} jobs done, about {left} left", file=sys.stderr)
            self._printed = done
            self._printed_at = now

    def close(self) -> None:
        self._bar.close()
