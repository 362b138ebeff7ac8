"""Write the pages that follow from the code: python docs/generate.py"""

import inspect
import json
from pathlib import Path

from lapweave.config import schema
from lapweave.config.numbers import MAX_CELLS
from lapweave.data.catalog.entries import catalog
from lapweave.data.spec import DatasetSpec

NOTICE = "<!-- Written by docs/generate.py. Edit that file, or the code that it reads. -->"
SECTIONS = {
    "Top level": schema.Config,
    "`experiments.<name>`": schema.Experiment,
    "`datasets.<name>`": DatasetSpec,
    "`methods.<name>`": schema.Variant,
    "`figures`": schema.Figure,
    "`claims`": schema.Claim,
    "`only`": schema.Cells,
}

CONFIG = f"""# Config reference

`snakemake --cores 8` runs `config.yaml`; `--configfile mine.yaml` runs that file's experiments instead,
and `--directory` moves `data/` and `results/`. Paths in a config are relative to that working folder.
The targets `fetch`, `features`, `matrices` and `scores` stop at that stage. `lapweave check` validates a
config and counts its work, which may be at most {MAX_CELLS:,} cells per experiment.

```yaml
datasets:
  few_digits: {{base: digits, per_class: 30}}
methods:
  best_pca: {{base: pca_knn, tune: {{n_components: [5, 20]}}, select: oracle}}
experiments:
  tour:
    datasets: [few_digits]
    methods: [lap, tcpa, hessian+kls, best_pca, sklearn.svm.SVC]
    repeats: 5
    set: {{k: 10, labeled: 5}}
    sweep:
      labeled: [3, 5, 10]
      t/mu: {{from: 1e2, to: 1e4, times: 10}}
    tune: {{gamma_i: [1e-2, 1, 1e2]}}
    claims:
      - {{method: tcpa, beats: [lap, best_pca], over: labeled}}
```

An option goes to every listed method that has it, and is an error if none has; [methods.md](methods.md)
lists the options. A variant's own value wins over a sweep, a sweep over `tune`, and `tune` over `set`. A
method that lacks an axis runs once, at `set`, and is a flat line on it. The order of keys, datasets,
methods and values means nothing, so results are sorted by name.
"""

DATASETS = """# Datasets

A run downloads what it needs into `data/<name>/`, trying each source three times. A download is kept
only if it has the catalog's checksum or, where none is known, the right class counts. Offline, the
message says which file to put where. If `LAPWEAVE_MIRROR` names a folder, `<mirror>/<name>/` is used
first, unpacked or not. `data/catalog.toml` has the sources. The download code is tested against a local
server and the readers on real copies; the catalog's addresses themselves have not been tried.

Most of these are for research use only. Check the terms with the publisher, and give the credit.

{table}

- Pixels are in [0, 1], but for `digits` (0 to 16). Image files become 32 by 32 gray pixels unless `features`
  names a network.
- `psb` leaves out five meshes that some copies lack (m303, m1120, m1377, m1541, m1755).
- `indoor67` has not been read whole; its reader is tested on 20 images.
- The `book_*` sets need the `book` extra, which `make install` includes.

## Features

| kind | features |
|---|---|
| images, `pixels` | gray, resized to `size` by `size`, in [0, 1] |
| images, a timm model | the layer before the classifier, on a GPU if there is one. Needs `make cnn`, or the `cnn` extra. Activations are kept in `data/activations/` under a hash of weights and input, so an extraction resumes |
| meshes | D2: 1,024 points by area, their pair distances over the mean, 500 bins on [0, 3] |
| sensor windows | per channel: mean, deviation, skew, kurtosis, five quantiles, the spectrum's peak and center, and five bands; a view per sensor |
"""


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def described(model):
    schemas = model.model_json_schema()["properties"]
    for name, field in model.model_fields.items():
        default = (
            "required"
            if field.is_required()
            else ""
            if field.default in (None, [], {})
            else f"`{json.dumps(field.default)}`"
        )
        choices = schemas[name].get("items", schemas[name]).get("enum", [])
        listed = f" One of {', '.join(f'`{choice}`' for choice in choices)}." if choices else ""
        yield f"`{name}`", default.replace('"', ""), field.description + listed


def pages():
    sections = [
        f"## {title}\n\n{inspect.getdoc(model)}\n\n{table(['key', 'default', 'meaning'], described(model))}\n"
        for title, model in SECTIONS.items()
    ]
    rows = [
        (f"`{name}`", e["about"], f"{e['points']:,}", e["classes"], e["terms"], e["credit"])
        for name, e in catalog().items()
    ]
    datasets = DATASETS.format(
        table=table(["name", "contents", "points", "classes", "terms", "credit"], rows)
    )
    texts = {"config.md": "\n".join([CONFIG, *sections]), "datasets.md": datasets}
    return {Path(__file__).with_name(name): f"{NOTICE}\n{text}" for name, text in texts.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
