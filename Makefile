SHELL := bash
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
WORKERS ?= 2
BIOME := @biomejs/biome@2.6.11
TORCH := 2.13.0
TORCH_CPU_INDEX ?= https://download.pytorch.org/whl/cpu

.PHONY: demo test soak bench tagger lint types layers lint-js setup constraints

demo: setup
	@$(BIN)/paravent demo

# Whole files, in their order, so that a worker builds each module's and each package's fixtures once.
test: setup
	OMP_NUM_THREADS=1 TOKENIZERS_PARALLELISM=false $(BIN)/pytest -n $(WORKERS) --dist loadfile --no-loadscope-reorder

soak: setup
	VENV=$(VENV) .ci/soak-tools
	$(BIN)/pytest -m soak

# DATA is a folder of public corpora and lexicons: see docs/performance.md and docs/tagger.md.
bench: setup
	.ci/spacy-model
	$(BIN)/python -m benchmarks $(DATA)

tagger: setup
	$(BIN)/python -m paravent.detect.training $(DATA)

lint: setup types layers lint-js
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy names a file by the link that led to it: see .ci/link-source.
types: setup
	@set -o pipefail; $(BIN)/mypy | sed -E 's,^[^:]*/source/paravent/,gateway/,; s,^gateway/(connectors|policies)/,\1/,'

layers: setup
	$(BIN)/lint-imports --no-cache

lint-js:
	@command -v npx >/dev/null || { echo "Linting the console needs npx. Install Node.js and npm." >&2; exit 1; }
	npx --yes $(BIOME) lint --error-on-warnings gateway/server/console

setup: $(VENV)/installed gateway/connectors gateway/policies $(VENV)/source

gateway/connectors gateway/policies $(VENV)/source: | $(VENV)/installed
	VENV=$(VENV) .ci/link-source

# On Linux, PyPI's torch brings gigabytes of CUDA. Take the CPU build from pip's own sources, or else PyTorch's.
define create_venv
$(PYTHON) -m venv $(1)
@echo "Installing the CPU build of torch, then Paravent. The first time takes a few minutes."
@[ "$$(uname)" != Linux ] || $(1)/bin/pip install --quiet --no-deps "torch==$(TORCH)+cpu" 2>/dev/null || \
	$(1)/bin/pip install --no-deps "torch==$(TORCH)" --index-url $(TORCH_CPU_INDEX)
endef

# Wheels only, so that a system for which a pinned release was not built finds out at once, and compiles nothing.
$(VENV)/installed: pyproject.toml constraints.txt
	$(call create_venv,$(VENV))
	$(BIN)/pip install --editable ".[dev]" --constraint constraints.txt --only-binary :all: || { \
		echo "WARNING: constraints.txt cannot be met here. Taking the newest releases that pyproject.toml allows." >&2; \
		$(BIN)/pip install --editable ".[dev]"; }
	$(BIN)/pip install --quiet --no-deps pycanon==1.3.6  # A test oracle, whose pins would undo ours.
	@touch $@

# In a new environment, so that nothing installed by hand gets in.
constraints:
	rm -rf build/constraints
	$(call create_venv,build/constraints)
	build/constraints/bin/pip install ".[dev]" --only-binary :all:
	build/constraints/bin/pip list --format freeze --exclude paravent --exclude pip > build/constraints/versions
	{ grep '^#' constraints.txt; sed 's/+cpu$$//' build/constraints/versions; } > build/constraints/renewed
	mv build/constraints/renewed constraints.txt
	rm -rf build/constraints
