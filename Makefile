SHELL := bash
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
TORCH := 2.13.0
TORCH_CPU_INDEX ?= https://download.pytorch.org/whl/cpu

.PHONY: demo test lint types layers soak bench tagger setup

demo: setup
	@$(BIN)/paravent demo

test: setup
	$(BIN)/pytest

soak: setup
	$(BIN)/pytest -m soak

# DATA is a folder of public corpora and lexicons: see docs/performance.md and docs/tagger.md.
bench: setup
	.ci/spacy-model
	$(BIN)/python -m benchmarks $(DATA)

tagger: setup
	$(BIN)/python -m paravent.detect.training $(DATA)

lint: setup types layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy names a file by the link that led to it.
types: setup
	@set -o pipefail; $(BIN)/mypy | sed -E 's,^[^:]*/source/paravent/,gateway/,; s,^gateway/(connectors|policies)/,\1/,'

layers: setup
	$(BIN)/lint-imports --no-cache

setup: $(VENV)/installed gateway/policies $(VENV)/source

gateway/policies $(VENV)/source: | $(VENV)/installed
	VENV=$(VENV) .ci/link-source

# On Linux, PyPI's torch brings gigabytes of CUDA. Take the CPU build from pip's own sources, or else PyTorch's.
$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	@echo "Installing the CPU build of torch, then Paravent. The first time takes a few minutes."
	@[ "$$(uname)" != Linux ] || $(BIN)/pip install --quiet "torch==$(TORCH)+cpu" 2>/dev/null || \
		$(BIN)/pip install "torch==$(TORCH)" --index-url $(TORCH_CPU_INDEX)
	$(BIN)/pip install --editable ".[dev]"
	$(BIN)/pip install --quiet --no-deps pycanon==1.3.6  # A test oracle, whose pins would undo ours.
	@touch $@
