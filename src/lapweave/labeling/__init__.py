"""`lapweave predict` and `apply`: read a file, fit or load a model, and write the labels back."""
