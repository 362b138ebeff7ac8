from pathlib import Path

from lapweave.report.manifest import Manifest, as_json
from lapweave.report.results import Results
from lapweave.selection.metric_descriptions import MetricDescription, describe_column

ARCHIVED = Path(__file__).parents[2] / "results/archive/patch-alignment/low-density"
COST = MetricDescription("cost in euros", higher_is_better=False, is_share=False)


def test_the_validation_column_has_the_direction_and_unit_of_the_first_metric():
    found = describe_column("validation", "cost", {"cost": COST})
    assert (found.title, found.sign, found.scale) == ("cost in euros in validation", -1, 1)


def test_a_class_s_average_precision_is_a_share_and_a_note_is_a_plain_number():
    assert describe_column("ap:a:b", "map", {}) == MetricDescription("AP of a:b")
    assert describe_column("trace", "map", {}).scale == 1


def test_a_plugin_s_description_travels_in_the_manifest():
    results = Results.read(ARCHIVED)
    assert results.describe() == MetricDescription("accuracy")
    results.manifest.plugin_metrics = {"cost": COST}
    results.manifest = Manifest.model_validate_json(as_json(results.manifest))
    assert results.describe("cost") == COST
