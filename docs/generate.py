"""Rewrite the marked parts of the manual that follow from the code: python docs/generate.py"""

import inspect
import json
import re
from pathlib import Path

import api_page
import architecture_page

from lapweave.config import schema
from lapweave.data.catalog.entries import catalog
from lapweave.data.spec import DatasetSpec

GENERATED = re.compile(r"<!-- generated: ([\w ]+) -->\n.*?<!-- end -->", re.DOTALL)
SECTIONS = {
    "Top level": schema.Config,
    "`experiments.<name>`": schema.Experiment,
    "`datasets.<name>`": DatasetSpec,
    "`methods.<name>`": schema.Variant,
    "`experiments.<name>.active`": schema.Active,
    "`acquisitions.<name>`": schema.AcquisitionVariant,
    "`figures`": schema.Figure,
    "`tables`": schema.Table,
    "`claims`": schema.Claim,
    "`only`": schema.Cells,
}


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


def config_keys():
    sections = [
        f"## {title}\n\n{inspect.getdoc(model)}\n\n{table(['key', 'default', 'meaning'], described(model))}\n"
        for title, model in SECTIONS.items()
    ]
    return "\n".join(sections).strip()


def datasets():
    rows = [
        (f"`{name}`", e["about"], f"{e['points']:,}", e["classes"], e["terms"], e["credit"])
        for name, e in catalog().items()
    ]
    return table(["name", "contents", "points", "classes", "terms", "credit"], rows)


PARTS = {
    "api": api_page.reference,
    "config keys": config_keys,
    "datasets": datasets,
    "folders": lambda: table(["folder", "purpose"], architecture_page.folders()),
    "rules": architecture_page.rule_graph,
}


def pages():
    def filled(match):
        return f"<!-- generated: {match[1]} -->\n\n{PARTS[match[1]]()}\n\n<!-- end -->"

    paths = Path(__file__).parent.glob("*.md")
    return {path: GENERATED.sub(filled, path.read_text(encoding="utf-8")) for path in paths}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
