"""Embryos with known truth."""
