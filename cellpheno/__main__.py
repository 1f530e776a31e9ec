"""`python -m cellpheno`."""

from cellpheno.cli.main import main

main()
