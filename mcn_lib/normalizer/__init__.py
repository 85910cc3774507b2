"""The model folder, and a loaded model in Python and on Spark."""
