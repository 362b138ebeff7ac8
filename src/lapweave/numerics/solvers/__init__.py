"""Solvers for the linear systems (L + U) F = B of label propagation, many splits at a time.

`solve.solve` is the only way in. `system` has the types, `direct` the factorization and the dense
inverse, and `iterative` the refinement around `conjugate_gradients` and its `preconditioner`.

To add a solver, write a file here with a function `(system, B) -> Solution` that raises
`NotConverged` if it gives up, and yield it from `fast_solvers` in `solve.py`.
"""
