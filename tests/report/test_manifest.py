import json

import pytest
from project import ROOT

from lapweave._utils.errors import InputError
from lapweave.config.claims import Claim
from lapweave.report.manifest import as_json, read_manifest

RELEASED = sorted(path.parent for path in ROOT.glob("results/archive/*/*/manifest.json"))


@pytest.mark.parametrize("folder", RELEASED, ids=lambda path: path.name)
def test_a_released_manifest_loses_and_gains_nothing_in_the_model(folder):
    saved = json.loads((folder / "manifest.json").read_bytes())
    assert json.loads(as_json(read_manifest(folder))) == saved


def test_an_infinite_value_is_written_as_valid_json_and_read_back(tmp_path):
    manifest = read_manifest(RELEASED[0])
    claim = Claim(method="lap", over="k", within=(1, float("inf")), above=0.5)
    manifest.config.experiments[manifest.experiment].claims = [claim]
    (tmp_path / "manifest.json").write_text(as_json(manifest))
    assert "Infinity" not in as_json(manifest)
    assert read_manifest(tmp_path).config == manifest.config


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "damaged"),
        ("[]", "damaged"),
        ('{"format": 1}', "damaged"),
        ('{"format": 2}', "upgrade"),
    ],
)
def test_a_manifest_that_cannot_be_read_gets_a_message(tmp_path, text, message):
    (tmp_path / "manifest.json").write_text(text)
    with pytest.raises(InputError, match=message):
        read_manifest(tmp_path)
