"""The inside of the `auto` learner: a portfolio of kernel models, stacked by leave-one-out."""
