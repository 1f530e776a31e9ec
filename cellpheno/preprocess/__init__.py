"""From source frames to the image that a network sees."""
