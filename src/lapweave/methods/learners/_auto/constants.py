"""The numbers in `auto` that were set by hand, each with its reason.

They were chosen on the design sets of `workflow/studies/auto.yaml` and on those of
`benchmarks/accuracy.py`.
"""

# Views of the features.

# A column whose range is this many times the median one's is in other units. Principal components
# and embeddings stay below it, and standardizing those would magnify their noise.
MIXED_RANGES = 20
# Rows with a smaller share of their entries set are counts, whose ranges differ without any units.
COUNTS_DENSITY = 0.1
# With a smaller share still, they are words. Such rows share topics, but hardly any columns.
WORDS_DENSITY = 0.02
# Up to this width, single columns mean something and may be noise. Wider rows are pixels or
# embeddings, whose neighbors are reliable.
TABLE_COLUMNS = 200
# In fewer dimensions, scaling rows to unit length loses too much, and whitening finds nothing.
DIRECTIONS_FROM = 8
# The leading axes carry the classes of digits and topics, but the lighting of faces. So one view
# stresses this many axes and one levels them, and a third levels many more.
LEADING_AXES, WHITENED_AXES = 10, 100
# Those first two views shrink the later axes so much that these many give the same neighbors.
LEADING_WIDTH, LEVELED_WIDTH = 64, 128

# Graphs.

# Soft weights suit noisy clusters. Sharp ones, which must be mutual, follow thin manifolds.
SOFT_NEIGHBORS, SOFT_DECAY = 15, 4
SHARP_NEIGHBORS, SHARP_DECAY = 20, 10
# The ridge of a Green's function, relative to the mean degree. With it, a label's influence fades
# over about 20 edges, which spans a cluster.
GRAPH_RIDGE = 3e-3
# The share of a smoothed feature that comes from the neighborhood, as on citation graphs.
SMOOTHING = 0.9
# A row's weight on itself, beside edges that sum to 1. It keeps a walk from oscillating.
LOOP = 0.25
# A new row is not in any graph, and takes the scores of this many neighbors.
EXTENSION_NEIGHBORS = 5

# Models.

# Ridges, relative to a kernel's mean diagonal, for classes that are apart and that overlap.
TIGHT, LOOSE = 0.03, 0.5
# Relative to the rows' variance. A Gaussian kernel this wide bends little, so few labels suffice.
GAUSSIAN_GAMMA = 0.5
# From this many labels per class, their counts and the supervised models are fully trusted.
ENOUGH_PER_CLASS = 10
# A forest of six such groups is as good as a larger one, and one group can judge a fold.
TREES_PER_RUN = 20
# Each tree is better with more labels, so a group needs fewer of them.
LABELS_TIMES_TREES = 30_000

# Stacking.

FOLDS = 5  # each costs a run of every refiner
# The supervised models' prior weight on a table, beside 1 for the graph. There, a plain average of
# unlike models beats whichever one a few labels favor.
SUPERVISED_PRIOR = 2.0
# A model that scores 1 for a class and 0 for the others is about this sure, in log odds.
LOGITS_PER_SCORE = 6.0
# In units of log likelihood: moving all the weight away from the prior costs about the first, and
# giving it to a specialist the second too. So it takes a few labels to do either.
SHRINKAGE, SPECIALIST_PENALTY = 4.0, 2.0
LEAST_WEIGHT = 0.03  # a model with less is not worth running

# Refinement.

# The first answer's prior weight once the labels are trusted, beside 1 for its refinement. With one
# label per class it has none.
UNREFINED_PRIOR = 4.0
CENTERS_PRIOR = 0.5  # on a table, whose classes are more often blobs than manifolds
ROUNDS = 4  # more change little
TEMPERATURE = 0.08  # of the pseudo-labels, where a sure score is 1; so only close calls stay soft
ANCHOR = 0.6  # the weight that the first answer keeps in every round, so that no class drifts
# Diffusion alone must cross a cluster. Beside class centers, it only has to reach the neighbors.
DIFFUSION_STEPS, LOCAL_STEPS = 8, 2
LOCAL_SHARE = 0.3  # of the scores, beside the centers: enough to split a class from its paraphrases
# A student's ridge, relative to the mean variance, and its scores' share from the neighborhood.
# Half or twice the first, or a tenth more or less of the second, change little.
STUDENT_RIDGE, STUDENT_SMOOTHING = 0.7, 0.75
STUDENT_PRIOR = UNREFINED_PRIOR  # unlike diffusion, it still helps once the labels are trusted

# The trees' second opinion.

TREES_LOG_ODDS = 2.0  # so unanimous trees overrule an answer that is less than 88% sure
# On noisy tables, the trees cut about this many times as many edges as the refined answer.
TOLERATED_CUT = 2
# Trees take the labels' shares for the classes'. Their vote fades once the logarithms of the ratios
# between the two have this variance, as when one of two classes has four times its due.
TOLERATED_SKEW = 1.0

# Class sizes.

# A class of e times its expected size loses this much score, so a clear cluster overrules it.
SIZE_STRENGTH = 0.35
# With one label per class, the logarithms of the predicted sizes of equal classes vary this much.
SIZE_NOISE = 0.15
SINKHORN_STEPS = 6  # in each round, which starts from the last one's factors

# Calibration.

# How far the logarithm of the inverse temperature may stray from its guess. A few right answers
# should not make a model sure, but a few wrong ones should make it doubt.
SURER, LESS_SURE = 0.7, 1.5

# Limits on time and memory.

LEAN_FROM = 10_000  # rows
LANDMARKS, LEAN_LANDMARKS = 2500, 1000  # labels, beyond which a kernel is approximated
NESTED_SCORES = 2**18  # labels times classes; with more, choosing the weights flatters little
REFINED_SCORES = 2**25  # rows times classes times runs
