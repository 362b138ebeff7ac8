"""Reading and encoding a long table and a wide one, each against a tenth of itself."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from cases.measuring import measure, report
from lapweave.data.loading import load
from lapweave.data.spec import DatasetSpec

rng = np.random.default_rng(0)


def long_table(n):
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 1500, n), "D")
    table = {"id": [f"C{i}" for i in range(n)], "joined": days.strftime("%d/%m/%Y")}
    table["price"] = [f"${price:,.2f}" for price in rng.lognormal(7, 1, n)]
    table["member"] = rng.choice(["yes", "no"], n)
    for i in range(8):
        table[f"number {i}"] = np.where(rng.random(n) < 0.05, np.nan, rng.normal(size=n).round(4))
        table[f"category {i}"] = rng.choice([f"kind {kind}" for kind in range(3 + i)], n)
    return pd.DataFrame(table)


def wide_table(columns, rows=50):
    numbers = pd.DataFrame(rng.random((rows, columns * 9 // 10)).round(3)).add_prefix("gene")
    variants = pd.DataFrame(rng.choice(["AA", "AG", "GG"], (rows, columns // 10)))
    return numbers.join(variants.add_prefix("variant"))


def read_twice(path):
    """As `predict --new` does."""
    load(DatasetSpec(table=str(path)))[1].load_new(path)


with TemporaryDirectory() as folder:
    path = Path(folder, "table.csv")
    for make, size, what in ((long_table, 100_000, "mixed rows"), (wide_table, 20_000, "columns")):
        costs = []
        for part in (size // 10, size):
            table = make(part)
            labels = pd.Series(np.resize(["a", "b"], len(table)), name="label")
            table.join(labels).to_csv(path, index=False)
            del table
            costs.append(measure(partial(read_twice, path))[1])
        work = f"{size:,} {what}, read for a fit and as new rows"
        megabytes = f"a file of {path.stat().st_size / 1e6:.0f} MB"
        report(work, "ten times a tenth of it", "≤ 1.5", costs[1], costs[0] * 10, megabytes)
