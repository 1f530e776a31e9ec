"""A screen: each embryo against its controls, and each gene against chance."""
