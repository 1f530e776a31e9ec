"""The editor: a page in which a person draws, and the server behind it."""
