"""The recipe for the bundled models: `python -m recipe --help`."""
