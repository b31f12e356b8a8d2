PYTHON ?= python3
VENV ?= .venv
# Arguments for a first `pip install`, where pip's own choice of torch is not the one you want.
TORCH ?=
BIN := $(VENV)/bin
CLIENT := clients/javascript/node_modules/.package-lock.json

.PHONY: train test lint docs benchmark gpu

train: $(VENV)/.core
	$(BIN)/cross-dominoes train $(ARGS)

test: $(VENV)/.test $(if $(shell command -v npm),$(CLIENT))
	$(BIN)/pytest -q -n 2 --dist worksteal --durations 10 $(if $(SLOW),,-m 'not slow') $(ARGS)

lint: $(VENV)/.test $(VENV)/.lint node_modules/.package-lock.json $(CLIENT)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npm run --silent lint

# Any warning fails it, and a broken link is one.
docs: $(VENV)/.docs
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --conf-dir docs --doctree-dir build/doctrees . build/docs
	@echo "open build/docs/index.html"

benchmark: $(VENV)/.benchmark
	$(BIN)/python benchmarks/run.py $(ARGS)

gpu: $(VENV)/.test
	$(BIN)/python -c 'import sys, torch; sys.exit(None if torch.cuda.is_available() else "torch finds no CUDA GPU")'
	$(BIN)/pytest -q tests/learn/test_gpu.py
	$(BIN)/python benchmarks/gpu.py

node_modules/.package-lock.json: package-lock.json
	npm ci --loglevel=error

$(CLIENT): clients/javascript/package-lock.json
	npm ci --loglevel=error --ignore-scripts --prefix clients/javascript

$(VENV)/.core: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(if $(TORCH),$(BIN)/pip install --quiet $(TORCH))
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.test $(VENV)/.lint $(VENV)/.docs $(VENV)/.benchmark: $(VENV)/.%: $(VENV)/.core
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
