import pytest

from lapweave._utils.errors import InputError
from lapweave.pipeline.planning.planner import make_plan
from lapweave.pipeline.planning.saving import saved_plan

JOINT = {"joint": {"k": [4, 6], "t": [1, 2]}}


def config(top=(), **experiment):
    base = {"datasets": ["circles", "digits"], "methods": ["lap", "tcpa"], "sweep": {"k": [4, 6]}}
    return {"experiments": {"e": base | experiment}, **dict(top)}


def claiming(**says):
    claim = {"method": "lap", "over": "label_noise", **says}
    return config(sweep={"label_noise": [0, "10%", "20%"]}, claims=[claim])


def rerun_rules(before, after):
    return sorted(after.jobs[output].rule for output in after.jobs.keys() - before.jobs.keys())


@pytest.mark.parametrize(
    "changed",
    [
        config(methods=["tcpa", "lap"]),
        config(datasets=["digits", "circles"]),
        config(tables=[{"name": "main"}]),
        config({"names": {"lap": "$L$", "digits": "Digits", "k": "$k$", "accuracy": "acc."}}),
        config({"highlight": "lap"}),
    ],
)
def test_a_change_of_presentation_reruns_only_tables_figures_and_report(changed):
    assert rerun_rules(make_plan(config()), make_plan(changed)) == ["plot", "report", "summarize"]


def test_a_claims_numbers_may_be_given_in_percent():
    in_percent = claiming(above="90%", margin="2%", within=[0, "10%"])
    plain = claiming(above=0.9, margin=0.02, within=[0, 10])
    assert rerun_rules(make_plan(plain), make_plan(in_percent)) == []


def test_a_saved_plan_is_not_reused_for_datasets_in_another_order(in_tmp):
    orders = (["circles", "digits"], ["digits", "circles"])
    plans = [saved_plan(config(datasets=dict.fromkeys(order)), True, list)[0] for order in orders]
    assert "summarize" in rerun_rules(*plans)


@pytest.mark.parametrize(
    ("mistaken", "message"),
    [
        (config({"names": {"tpca": "x"}}), "names: unknown name 'tpca'; did you mean 'tcpa'"),
        (config({"names": {"lap": "tcpa"}}), "two would be called 'tcpa'"),
        (config({"highlight": "ours"}), "unknown method 'ours'; the choices are 'lap', 'tcpa'"),
        (config(tables=[{"name": "../x"}]), "tables.0.name"),
        (config(tables=[{"name": "a"}, {"name": "A"}]), "tables.1: another table has the name"),
        (config(tables=[{"name": "a", "metric": "map"}]), "tables.0: unknown metric 'map'"),
        (config(tables=[{"name": "a", "values": 5}]), "the choices are '4', '6'"),
        (config(figures=["heatmap"]), "needs a joint sweep"),
        (config(figures=[{"kind": "heatmap", "over": "k"}], **JOINT), "needs a joint sweep"),
        (claiming(above=90), "claims.0: above: accuracy is a share; write 90% or 0.9"),
        (claiming(beats="tcpa", margin=1), "margin: accuracy is a share"),
        (config(sweep={}, active={"acquisitions": "random", "targets": 80}), "targets: accuracy"),
        (claiming(above=0.5, within=[0, 0.2]), "within: give it in the axis's values, 0, 10%, 20%"),
        (claiming(above=0.5, within=[30, 40]), "within: give it in the axis's values"),
    ],
)
def test_a_mistake_in_the_presentation_is_named_before_anything_runs(mistaken, message):
    with pytest.raises(InputError, match=message):
        make_plan(mistaken)


@pytest.mark.parametrize(
    ("experiment", "figures"),
    [
        (JOINT, ["curves-k", "heatmap-k-x-t"]),
        (JOINT | {"figures": ["heatmap"]}, ["heatmap-k-x-t"]),
        ({"sweep": {}, "active": {"acquisitions": "random"}}, ["curves-round", "classes-found"]),
    ],
)
def test_each_kind_of_axis_gets_its_figure(experiment, figures):
    plan = make_plan(config(**experiment))
    assert list(plan.jobs[plan.experiments["e"]["plot"]].recipe["figures"]) == figures
