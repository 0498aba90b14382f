PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: demo test lint pango

demo: pango
	for config in configs/*.yaml; do $(BIN)/reportgen build "$$config" || exit; done

test: pango
	$(BIN)/pytest -n auto

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pango: $(INSTALLED)
	@scripts/ensure-pango.sh $(BIN)/python

$(INSTALLED): pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -e '.[dev]'
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv
