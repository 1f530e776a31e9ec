"""Imports point one way."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import cellpheno

ROOT = Path(cellpheno.__file__).parent
WITH_FILES = {"__main__", "cli", "stages", "store", "formats"}


def test_no_package_imports_its_importer_and_no_method_knows_of_files():
    imports = defaultdict(set)
    for path in ROOT.rglob("*.py"):
        own = path.relative_to(ROOT).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("cellpheno"):
                imports[own] |= set(node.module.split(".")[1:2] or [n.name for n in node.names])
        imports[own].discard(own)
    TopologicalSorter(imports).prepare()
    assert {own for own, used in imports.items() if used & WITH_FILES} == WITH_FILES - {"formats"}
