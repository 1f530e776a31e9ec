"""Every figure in the docs comes from a module here: `python -m benchmarks.NAME --help`."""
