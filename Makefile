PYTHON ?= python3
FUZZ_SECONDS ?= 300
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: demo docs gallery test test-slow test-lowest fuzz lint pango axe

demo: pango
	for config in configs/*.yaml; do $(BIN)/reportgen build "$$config" || exit; done

docs: $(INSTALLED)
	$(BIN)/python scripts/generate_docs.py

gallery: pango
	$(BIN)/python -m tests.gallery

test: pango
	$(BIN)/pytest -n auto --dist loadgroup -m "not slow"

test-slow: pango
	$(BIN)/pytest -n auto --dist loadgroup -m slow

test-lowest:
	PYTHON=$(PYTHON) scripts/lowest-bounds.sh

fuzz: $(INSTALLED)
	$(BIN)/python -m tests.stress.fuzz_run --seconds $(FUZZ_SECONDS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pango: $(INSTALLED)
	@scripts/ensure-pango.sh $(BIN)/python

# The accessibility checker, for the tests that run in Chromium.
axe: $(INSTALLED)
	npm install --silent --no-save --no-package-lock --prefix .venv axe-core@4

$(INSTALLED): pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -e '.[dev]'
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv
