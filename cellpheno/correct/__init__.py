"""A person's corrections, laid over a fit, which is then made to agree with them."""
