"""Each stage on an open file: it reads datasets, calls its method, and stores the result."""
