"""The release, which manifests and runs record."""

__version__ = "0.1.0"
