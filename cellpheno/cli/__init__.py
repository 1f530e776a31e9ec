"""The command line. A module here imports what is heavy only when its command runs."""
