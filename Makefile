PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: demo test lint bench fuzz schema clean

demo: .venv/.base
	$(BIN)/sixrail demo

test: lint
	$(BIN)/pytest $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	$(BIN)/python -m benchmarks $(ARGS)

fuzz: .venv/.dev
	$(BIN)/python -m pip install --quiet atheris
	$(BIN)/python tests/drills/fuzz.py -max_total_time=120 $(ARGS)

schema: .venv/.base
	$(BIN)/sixrail policy schema > docs/policy.schema.json

clean:
	rm -rf .venv build dist *.egg-info

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# An open range of torch pulls gigabytes of CUDA libraries, so development pins it.
.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet torch==2.13.0 --editable ".[dev,presidio,models,otlp]"
	touch .venv/.base $@
