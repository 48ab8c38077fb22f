PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
OUT ?= demo-dossier-$(shell date +%Y%m%d-%H%M%S)

.PHONY: install demo test lint schema

install: .venv/installed

demo: .venv/installed
	$(BIN)/riskdossier demo --out $(OUT)

# Many tests start the program anew, so it should not be compiled each time.
test: .venv/dev-installed
	PYTHONDONTWRITEBYTECODE= $(BIN)/python -m pytest -n 2 --dist worksteal

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

schema: .venv/installed
	$(BIN)/python -c "import json; from riskdossier.evidence.record import Record; print(json.dumps(Record.model_json_schema(), indent=1))" > docs/evidence.schema.json

.venv/installed: requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

.venv/dev-installed: .venv/installed requirements-dev.lock
	$(BIN)/python -m pip install --quiet --requirement requirements.lock --requirement requirements-dev.lock
	touch $@
