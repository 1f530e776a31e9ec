import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of public data, which is not part of the repository."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("CELLPHENO_DATA", default))
    if not folder.is_dir():
        pytest.skip("no public data: set CELLPHENO_DATA to its folder")
    return folder
