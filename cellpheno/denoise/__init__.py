"""Denoising by descent on a learned energy of images."""
