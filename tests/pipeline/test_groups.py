"""Which jobs a cluster gets together."""

from collections import Counter

from lapweave.pipeline.planning.groups import GROUP_JOBS, GROUP_SECONDS, groups_of
from lapweave.pipeline.planning.planner import make_plan
from lapweave.pipeline.planning.resources import estimated_seconds


def planned(**experiment):
    return make_plan({"experiments": {"e": {"methods": ["lap", "tcpa"]} | experiment}})


def test_slow_jobs_are_submitted_alone_and_quick_ones_together():
    sweep = {"k": [5, 10, 15], "labeled": [1, 2, 3]}
    plan = planned(datasets=["circles", "digits", "fashion_mnist"], repeats=100, sweep=sweep)
    groups = groups_of(plan)
    curves = plan.outputs("evaluate")
    assert [output in groups for output in curves] == ["fashion" not in name for name in curves]
    assert len({groups[output] for output in curves if output in groups}) == 2


def test_a_group_has_one_rule_and_a_bounded_size():
    datasets = {f"d{i}": {"base": "digits", "scale": i} for i in range(1, 41)}
    experiment = {"datasets": list(datasets), "methods": "lap", "repeats": 2000}
    plan = make_plan({"datasets": datasets, "experiments": {"e": experiment}})
    groups, load = groups_of(plan), Counter()
    for output, group in groups.items():
        load[group] += estimated_seconds(plan, plan.jobs[output])
    assert GROUP_SECONDS / 2 < max(load.values()) <= GROUP_SECONDS
    assert max(Counter(groups.values()).values()) == GROUP_JOBS
    assert len({(group, plan.jobs[output].rule) for output, group in groups.items()}) == len(load)
