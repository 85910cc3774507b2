"""Training the tagger that ships with mcn. scripts/fit_tagger.py runs it."""
