"""Convolutional networks that give each pixel a probability for each class."""
