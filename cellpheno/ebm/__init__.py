"""Energy-based clean-up of label images (thesis, chapter 4)."""
