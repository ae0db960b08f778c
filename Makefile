PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: demo test test-langchain lint bench fuzz docs clean

demo: .venv/.base
	$(BIN)/sixrail demo

test: lint
	$(BIN)/pytest -n auto --dist loadfile $(ARGS)

# The LangGraph adapter on the minor release of LangChain before the latest, with the oldest core and graph that it takes.
OLDER := langchain==1.6.0 langchain-core==1.9.4 langgraph==1.3.2 langgraph-prebuilt==1.1.3
# It leaves out the slow tests whose subject is a database, the demo or the unguarded control.
OF_LANGCHAIN := not (postgres or killed or demo or unguarded_control or shadow_mode_shows or end_as_they)
test-langchain: .venv/.dev
	$(BIN)/python -m pip install --quiet --no-deps --upgrade --target .venv/older $(OLDER)
	PYTHONPATH=$(CURDIR)/.venv/older $(BIN)/pytest tests/langgraph_adapter -k "$(OF_LANGCHAIN)" $(ARGS)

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

docs: .venv/.dev
	$(BIN)/python docs/build_api.py > docs/api.md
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
