"""The file format of saved models: a zip file of JSON and arrays, whose loading runs no code."""
