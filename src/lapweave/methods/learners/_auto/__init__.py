"""The inside of the `auto` learner: a few unlike models, combined by stacking, then refined.

Start at `model`. `portfolio` lists the candidates: `ridge` regressions with `kernels` and
`graphs` on several `views` of the features, and a `forest`. There are two `stages`. `stacking`
weighs the candidates by their held-out scores, and then `refinement` lets the unlabeled rows
correct that `blend`. `calibration` turns it into probabilities. The numbers that were set by hand
are in `constants`.
"""
