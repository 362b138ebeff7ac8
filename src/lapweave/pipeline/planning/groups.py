"""Which jobs go to a cluster together, since a submission costs more than a quick job does."""

import re
from collections import defaultdict

from lapweave.pipeline.plan import Plan, PlannedJob
from lapweave.pipeline.planning.resources import estimated_seconds

QUICK_SECONDS = 60
# A group that fails or is canceled loses all of its jobs' work, so groups stay small.
GROUP_SECONDS = 300
GROUP_JOBS = 32
GROUP_CORES = 4


def groups_of(plan: Plan) -> dict[str, str]:
    """The name of each quick job's group, by the job's output. Slow jobs have none."""
    quick = {}
    for output, job in plan.jobs.items():
        # A network may need a GPU, which the others in its group would not.
        is_plain = output.endswith(".h5") and not output.endswith(".cnn.h5")
        if is_plain and (seconds := estimated_seconds(plan, job)) <= QUICK_SECONDS:
            quick[output] = seconds
    alike = defaultdict[tuple[str, ...], list[str]](list)
    for output in quick:
        # A group waits for all of its inputs, so each slow dataset has groups of its own.
        job = plan.jobs[output]
        slow = [source for source in job.inputs.get("features", []) if source not in quick]
        alike[_kind(job), *slow].append(output)
    groups, number = {}, 0
    for (kind, *_), outputs in alike.items():
        members, load = GROUP_JOBS, 0.0
        for output in outputs:
            if members == GROUP_JOBS or load + quick[output] > GROUP_SECONDS:
                number, members, load = number + 1, 0, 0.0
            groups[output] = f"{kind}_{number}"
            members += 1
            load += quick[output]
    return groups


def _kind(job: PlannedJob) -> str:
    """Jobs of one rule never wait for each other, and a method that crashes holds up no other."""
    if job.rule == "evaluate" or job.recipe.get("runs_users_code"):
        return re.sub(r"\W", "_", f"{job.rule}_{job.recipe['method']}")
    return job.rule
