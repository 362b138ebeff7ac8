# These files have fixed names, so each rule's first output is a stamp that holds the hash.
for name, experiment in plan.experiments.items():
    folder = f"results/{name}"

    rule:
        name:
            pipeline.rule_name("summarize", name)
        input:
            inputs(experiment["summary"]),
        output:
            experiment["summary"],
            [
                (
                    report(file, caption="../report/summary.rst", category=name)
                    if file.endswith("summary.csv")
                    else file
                )
                for file in pipeline.files(experiment["summary"])
            ],
        log:
            f"results/logs/summarize/{name}.log",
        conda:
            ENVIRONMENT
        resources:
            mem_mb=lambda wildcards, attempt, cells=experiment["cells"]: attempt
            * (1000 + cells // 200),
            runtime=30,
        params:
            script=pipeline.script("summarize"),
        shell:
            JOB

    rule:
        name:
            pipeline.rule_name("plot", name)
        input:
            inputs(experiment["figures"]),
        output:
            experiment["figures"],
            [
                (
                    report(
                        file,
                        caption="../report/figure.rst",
                        category=name,
                        labels={"figure": Path(file).stem},
                    )
                    if file.endswith(".png")
                    else file
                )
                for file in pipeline.files(experiment["figures"])
            ],
        log:
            f"results/logs/plot/{name}.log",
        conda:
            ENVIRONMENT
        resources:
            mem_mb=lambda wildcards, attempt: attempt * 2000,
            runtime=30,
        params:
            script=pipeline.script("plot"),
        shell:
            JOB

    rule:
        name:
            pipeline.rule_name("report", name)
        input:
            inputs(experiment["report"]),
        output:
            experiment["report"],
            f"{folder}/report.html",
        log:
            f"results/logs/report/{name}.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            script=pipeline.script("report"),
        shell:
            JOB
