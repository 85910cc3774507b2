"""From a post to its mentions, with their assertions and roles."""
