"""The inside of the `auto` learner: many kernel ridge models, combined by stacking.

Start at `model`. `portfolio` pairs `representations` of the features with `kernels`, `ridge` fits
each pair, `stacking` weighs them by their leave-one-out scores, `self_training` adds a second
round, and `calibration` turns the `blend` into probabilities.
"""
