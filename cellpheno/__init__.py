"""Cells, nuclei and division times from DIC movies of early C. elegans embryos."""

__version__ = "0.2.0"
