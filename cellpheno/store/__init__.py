"""Our HDF5 files: their layout, pipes, safe writes and history."""
