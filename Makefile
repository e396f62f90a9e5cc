PYTHON ?= python3
BIN := .venv/bin
BIOME := npx --yes @biomejs/biome@2.6.11

.PHONY: setup demo test test-full lint format

setup: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --requirement requirements.txt
	$(BIN)/pip install --no-deps --no-build-isolation --editable .
	touch $@

# The demo keeps a home of its own, so that it never mixes with a real site.
demo: setup
	READROOM_HOME="$${READROOM_HOME:-.demo}" exec $(BIN)/readroom demo \
		$(if $(DATA),--data "$(DATA)") $(if $(PORT),--port $(PORT))

test: setup
	$(BIN)/pytest -m "not full" $(ARGS)

test-full: setup
	$(BIN)/pytest $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/djangofmt --check templates
	$(BIN)/djangofmt check templates
	$(BIOME) ci --error-on-warnings

format: setup
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/djangofmt templates
	$(BIOME) check --write
