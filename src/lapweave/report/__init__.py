"""From a table of scores to statistics, verdicts, tables, figures and the HTML report.

It takes tables only, and never opens the store.
"""
