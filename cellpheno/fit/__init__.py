"""Elastic templates: from class maps to named cells and nuclei, over a whole movie."""
