PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

EXAMPLE := --vault examples/llm-wiki --db $(VENV)/demo.db

.PHONY: demo docs test lint test-semantic

# The example has faults on purpose, so `check` must exit with 1.
demo: $(VENV)/base.stamp
	$(BIN)/wikidb check $(EXAMPLE); test $$? -eq 1
	$(BIN)/wikidb reconcile examples/proposals/* $(EXAMPLE)

test: lint
	$(BIN)/pytest -n auto

lint: $(VENV)/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/base.stamp
	$(BIN)/wikidb explain --format markdown > docs/check-reference.md

test-semantic: $(VENV)/dev.stamp
	$(INSTALL) -e '.[semantic]'
	$(BIN)/pytest -m semantic

$(VENV)/base.stamp: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) -e .
	touch $@

$(VENV)/dev.stamp: $(VENV)/base.stamp
	$(INSTALL) -e '.[dev,mcp]'
	touch $@
