PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: demo test lint man
.DELETE_ON_ERROR:

demo: $(READY) demo/wild_type.h5 demo/failed_cytokinesis.h5
	$(BIN)/cellpheno run $(filter %.h5,$^) -o demo/results
	@cut -d, -f1-3,7,8,14,17-19 demo/results/embryos.csv
	@echo
	@cat demo/results/events.csv
	@echo
	@echo "The whole tables are in demo/results. Open demo/results/report.html"

demo/%.h5: $(READY)
	@mkdir -p demo
	$(BIN)/cellpheno simulate --scenario $* --severity 0.5 --seed 3 --pixel-size 0.25 -o $@

test: $(READY)
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

man: $(READY)
	$(BIN)/python -m tools.manual

$(READY): pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@$(BIN)/python -m compileall -q cellpheno
	@touch $@
