"""From fitted embryos to tables."""
