"""Restoring a volume to "in" and "out" with random fields, and with thresholds."""
