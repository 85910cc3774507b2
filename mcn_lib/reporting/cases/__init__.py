"""Cases: what one post says of one drug."""
