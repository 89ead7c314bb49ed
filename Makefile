PYTHON ?= python3
BIN = .venv/bin

.PHONY: run install test lint

run: .venv/predict  ## judge the examples with the shipped model
	$(BIN)/hsan predict examples/pairs.jsonl

install: .venv/all  ## every extra

test: .venv/all
	$(BIN)/pytest

lint: .venv/all  ## import-linter and mypy need the package under its own name, hence the link
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	folder=$$(mktemp -d) && trap 'rm -r "$$folder"' EXIT && ln -s "$(CURDIR)" "$$folder/hsan" && cd "$$folder" && \
		"$(CURDIR)/$(BIN)/lint-imports" hsan/pyproject.toml --no-cache && \
		"$(CURDIR)/$(BIN)/mypy" --config-file hsan/pyproject.toml -p hsan

.venv/predict: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[documents,tables]"
	touch $@

.venv/all: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[all]"
	touch $@ .venv/predict

$(BIN)/pip:
	$(PYTHON) -m venv .venv
