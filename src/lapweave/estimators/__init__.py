"""The library's interface: scikit-learn estimators, plain functions, and advice on labels."""
