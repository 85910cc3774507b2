"""The review sheet: writing it, and taking it back."""
