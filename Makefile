PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
PIP = $(BIN)/python -m pip install --quiet --disable-pip-version-check
UV = $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml

.PHONY: run test fuzz lint browser lock

## Installs everything and starts Memwarden with its demo. Options: make run ARGS="--port 9000"
run: $(VENV)/.run
	@exec $(BIN)/memwarden up --demo $(ARGS)

## Every check. Options for pytest: make test ARGS="-k erasure"
test: lint browser
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

## Schemathesis at length, with a new seed each time.
fuzz: $(VENV)/.dev
	FUZZ_EXAMPLES=50 FUZZ_PHASES=coverage,fuzzing FUZZ_SEED=$$$$ $(BIN)/pytest -s tests/site/test_openapi.py

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	data=$$(mktemp -d) && trap 'rm -rf "$$data"' EXIT \
	&& MEMWARDEN_DATA=$$data $(BIN)/python manage.py makemigrations --check --dry-run

browser: $(VENV)/.dev
	@command -v chromium >/dev/null || command -v chromium-browser >/dev/null || command -v google-chrome >/dev/null \
	|| { [ "$$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release && apt-get update -qq \
	     && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium >/dev/null; } \
	|| $(BIN)/playwright install --only-shell chromium \
	     $$([ "$$(id -u)" = 0 ] || sudo -n true 2>/dev/null && echo --with-deps)

## Rewrites the lock files from pyproject.toml. To move to newer releases: make lock ARGS=--upgrade
lock: $(BIN)/python
	$(PIP) uv
	$(UV) $(ARGS) --extra dev --output-file requirements-dev.lock
	$(UV) $(ARGS) --constraints requirements-dev.lock --output-file requirements.lock

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Memwarden needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml requirements.lock | $(BIN)/python
	@echo "Installing Memwarden's dependencies into $(VENV), once…"
	$(PIP) --requirement requirements.lock --editable .
	@touch $@

$(VENV)/.dev: pyproject.toml requirements-dev.lock | $(BIN)/python
	$(PIP) --requirement requirements-dev.lock --editable .
	@touch $@ $(VENV)/.run
