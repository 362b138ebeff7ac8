"""The inside of the `auto` learner: a few unlike models, combined by stacking, then refined.

Start at `model`. `portfolio` lists the candidates: `ridge` regressions with `kernels` and
`graphs` on several `views` of the features, and a `forest`. The `stages` follow.
`stacking` weighs the candidates by their held-out scores. `refinement` lets the unlabeled rows
correct that `blend`, on a given graph with a `student`, and on a table the trees add a
`second_opinion`. `calibration` turns it into probabilities. The numbers that were set by hand are
in `constants`.
"""
