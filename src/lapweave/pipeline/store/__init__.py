"""The files under `results/`: their format, their names, and when they are out of date."""
