"""Objects from a restored volume, a block at a time."""
