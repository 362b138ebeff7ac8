"""Solvers for the linear systems (L + U) F = B of label propagation, many splits at a time.

`solve.solve` chooses among them. `system` has the types, `direct` the factorization and the dense
inverse (which leave-one-out scores also use), and `iterative` the refinement around
`conjugate_gradients`. Its preconditioner is `multilevel`, on the hierarchy from `aggregation`.
`packing`, `triangles` and `simd_columns` lay the system out for them.

To add a solver, write a file here with a function `(system, B) -> Solution` that raises
`NotConverged` if it gives up, and yield it from `fast_solvers` in `solve.py`. The first one that
succeeds is used, so yield it only for the systems where it is fastest. It must handle a
`B.label_weight` of 0 or not be yielded then, and with `refine` it must get each row's largest score
right.
"""
