"""Pixel classes: from regions and masks, back to outlines, and against their truth."""
