# Each target does its own set-up in .venv: with uv if it is installed, else with venv and pip.
PYTHON ?= python3
BIN := .venv/bin
UV := $(shell command -v uv)
INSTALL := $(if $(UV),uv pip install -q --compile-bytecode -p $(BIN)/python,$(BIN)/python -m pip install -q) -c constraints.txt

.PHONY: demo test test-slow bench soak faults bench-accuracy lint

demo: .venv/.installed
	@$(BIN)/haanji demo $(ARGS)

test: .venv/.installed-dev
	$(BIN)/haanji models download
	$(BIN)/pytest -q -n 2 -m "not slow" $(ARGS)

test-slow: .venv/.installed-dev
	$(BIN)/haanji models download
	$(BIN)/pytest -q -m slow $(ARGS)

bench: .venv/.installed-dev .venv/peer-livekit/.installed
	$(INSTALL) -e '.[dev,bench]'
	$(BIN)/haanji models download
	mkdir -p bench/results
	$(BIN)/pytest -q bench -m "not accuracy" --timeout=0 --benchmark-json=bench/results/latest.json $(ARGS)

bench-accuracy: .venv/.installed-dev
	$(BIN)/haanji models download
	$(BIN)/pytest -q bench -m accuracy --timeout=0 $(ARGS)

# Long runs: 5,000 calls on one worker, and three workers through twelve faults.
soak faults: .venv/.installed-dev
	$(INSTALL) -e '.[dev,bench]'
	$(BIN)/pytest -q -s bench/endurance.py::test_$@ --timeout=0 $(ARGS)

# Profile folders are not import packages and their files share names, so mypy takes one at a time.
lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python .ci/check_profiles.py
	$(BIN)/lint-imports

$(BIN)/python:
	$(if $(UV),uv venv -q --seed .venv,$(PYTHON) -m venv .venv)

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Haanji into .venv"
	@$(INSTALL) -e .
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[dev]'
	@touch $@ .venv/.installed

# LiveKit's requirements clash with ours, so that peer has an environment of its own.
.venv/peer-livekit/.installed: bench/peers/livekit.txt | $(BIN)/python
	$(BIN)/python -m venv $(if $(UV),--without-pip) $(@D)
	$(if $(UV),uv pip install -q -p $(@D),$(@D)/bin/python -m pip install -q) -r $<
	@touch $@
