PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --disable-pip-version-check --constraint constraints.txt
UV := uv==0.14.0
TORCH := $(shell grep -o 'torch==[0-9.]*' pyproject.toml)

.PHONY: run test lint browser constraints

run: .venv/installed
	@exec $(BIN)/course-tutor serve --demo --port $(PORT)

test: lint browser
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# The browser tests use the system's Chromium or Chrome if there is one, and otherwise Playwright's.
browser: .venv/installed-test
	@{ command -v chromium || command -v chromium-browser || command -v google-chrome; } >/dev/null \
		|| $(BIN)/playwright install --only-shell chromium \
		|| { echo "Could not download Chromium for the browser tests. Install it with your package manager."; exit 1; }

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

# After a change to pyproject.toml. Pins that still fit are kept.
constraints: .venv/created
	@$(PIP) --quiet $(UV)
	$(BIN)/uv pip compile --quiet pyproject.toml --extra test --universal --python-version 3.11 --no-annotate \
		--custom-compile-command 'make constraints' --output-file constraints.txt

.venv/created:
	@$(PYTHON) -c 'import sys; sys.exit(None if (3, 11) <= sys.version_info < (3, 15) else "Course Tutor needs Python 3.11 to 3.14. Name one with: make PYTHON=python3.14 run")'
	$(PYTHON) -m venv .venv
	@touch $@

# On Linux, plain torch brings 3 GB of CUDA libraries. Ask pip's own sources for the CPU build, then uv, which knows
# where PyTorch publishes it. If both fail, the plain build is installed with everything else.
.venv/installed: pyproject.toml constraints.txt .venv/created
	@echo "Installing Python packages. The first time, this takes a few minutes."
	@[ "$$(uname)" != Linux ] \
		|| $(PIP) --quiet '$(TORCH)+cpu' 2>/dev/null \
		|| { $(PIP) --quiet $(UV) && $(BIN)/uv pip install --python $(BIN)/python -c constraints.txt --torch-backend cpu '$(TORCH)'; } \
		|| echo "No CPU build of PyTorch is within reach, so the larger CUDA build will be used."
	@$(PIP) --editable . \
		|| { echo "Could not install the Python packages. Check the network connection and free disk space, then try again."; exit 1; }
	@touch $@

.venv/installed-test: .venv/installed
	$(PIP) --quiet --editable '.[test]'
	@touch $@
