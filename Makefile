PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-oldest lint bench pictures messages requirements

run: .venv/.run
	$(BIN)/gbdt-explorer $(ARGS)

test: .venv/.dev
	$(BIN)/pytest $(ARGS)

test-oldest: .venv/oldest/.dev
	NUMBA_CACHE_DIR=.venv/oldest/kernels .venv/oldest/bin/pytest --ignore tests/browser $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx --yes @biomejs/biome@2.6.12 ci --error-on-warnings

bench: .venv/.dev
	$(BIN)/python -m benchmarks.training
	$(BIN)/python -m benchmarks.contributions
	$(BIN)/python -m benchmarks.real_tables $(TABLES)
	$(BIN)/python -m benchmarks.pages
	$(BIN)/python -m benchmarks.features
	$(BIN)/python -m benchmarks.load
	$(BIN)/python -m benchmarks.memory

pictures: .venv/.dev
	$(BIN)/python -m scripts.make_pictures

messages: .venv/.dev
	$(BIN)/python -m scripts.update_catalogues

requirements: .venv/.run
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --universal --python-version 3.11 --no-annotate \
		--custom-compile-command "make requirements" --quiet --output-file requirements.txt

.venv/.run: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt --editable .
	touch $@

.venv/.dev: .venv/.run
	$(BIN)/pip install --quiet --constraint requirements.txt --editable '.[dev]'
	touch $@

# Each dependency at the lower bound that pyproject.toml declares.
.venv/oldest/.dev: pyproject.toml
	$(PYTHON) -m venv .venv/oldest
	sed -n 's/^ *"\([a-z0-9-]*\)>=\([0-9.]*\).*/\1==\2/p' pyproject.toml > .venv/oldest/bounds.txt
	.venv/oldest/bin/pip install --quiet --constraint .venv/oldest/bounds.txt --editable '.[dev]'
	touch $@
