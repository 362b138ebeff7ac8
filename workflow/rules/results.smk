# These files have fixed names, so each rule's first output is a stamp whose name holds the hash.
for name, stamps in plan.experiments.items():
    tables = plan.files(stamps["summarize"])
    figures = plan.files(stamps["plot"])
    cells = plan.jobs[stamps["summarize"]].cost.fits

    rule:
        name:
            pipeline.rule_name("summarize", name)
        input:
            scores=planned("curves", stamps["summarize"]),
            features=planned("features", stamps["summarize"]),
            splits=planned("splits", stamps["summarize"]),
            matrices=planned("matrices", stamps["summarize"]),
        output:
            stamp=stamps["summarize"],
            summary=report(
                f"results/{name}/summary.csv", caption="../report/summary.rst", category=name
            ),
            tables=[table for table in tables if Path(table).name != "summary.csv"],
        log:
            f"results/logs/summarize/{name}.log",
        conda:
            ENVIRONMENT
        resources:
            mem_mb=lambda wildcards, attempt, cells=cells: attempt * (1000 + cells // 200),
            runtime=30,
        params:
            script=script("summarize"),
        shell:
            RUN_SCRIPT

    rule:
        name:
            pipeline.rule_name("plot", name)
        input:
            tables=planned("tables", stamps["plot"]),
        output:
            stamp=stamps["plot"],
            png=[
                report(figure, caption="../report/figure.rst", category=name)
                for figure in figures
                if figure.endswith(".png")
            ],
            pdf=[figure for figure in figures if figure.endswith(".pdf")],
        log:
            f"results/logs/plot/{name}.log",
        localrule: pipeline.rules.is_quick_to_draw(stamps["plot"])
        conda:
            ENVIRONMENT
        resources:
            mem_mb=lambda wildcards, attempt: attempt * 2000,
            runtime=30,
        params:
            script=script("plot"),
        shell:
            RUN_SCRIPT

    rule:
        name:
            pipeline.rule_name("report", name)
        input:
            tables=planned("tables", stamps["report"]),
            figures=planned("figures", stamps["report"]),
        output:
            stamp=stamps["report"],
            page=f"results/{name}/report.html",
        log:
            f"results/logs/report/{name}.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            script=script("report"),
        shell:
            RUN_SCRIPT
