"""The public functions and classes. They read the whole config, and hand each package its sections."""
