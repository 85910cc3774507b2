"""The nightly job, which uses the DataFrame API alone. docs/outputs.md describes what it stores."""
