"""Truth for training: from regions and masks to pixel classes."""
