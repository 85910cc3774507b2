"""From a phrase to a concept: the index, the ranking, and what labels change."""
