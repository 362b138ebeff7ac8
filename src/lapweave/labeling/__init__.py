"""What `lapweave predict` does: read a file, fit `AutoClassifier`, and write the labels back."""
