# uv makes the environment from uv.lock. Where it is not installed, a private copy is fetched from PyPI.
UV := $(shell command -v uv 2>/dev/null || echo .tools/bin/uv)
BIN := .venv/bin

export AWS_EC2_METADATA_DISABLED := true
export SAM_CLI_TELEMETRY := 0

.PHONY: install run test test-stack test-corpus bench try-model lint format

install: | .venv
	$(UV) sync --frozen --all-extras --compile-bytecode --quiet

run: install
	exec $(BIN)/label-backend up --data-dir .data --demo $(ARGS)

# Three processes keep two cores busy, since tests also wait for servers.
test: install
	$(BIN)/pytest --numprocesses 3 --dist loadfile --ignore tests/corpus -m "not whole_stack" $(ARGS)

test-stack: install
	$(BIN)/pytest --numprocesses 3 --dist loadfile --ignore tests/corpus -m whole_stack $(ARGS)

test-corpus: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile tests/corpus $(ARGS)

bench: install
	$(BIN)/python -m benchmarks.ingestion $(ARGS)

try-model: install
	$(BIN)/python -m benchmarks.model $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/cfn-lint template.yaml

format: install
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

# Where no Python 3.12 is installed, it comes from conda-forge.
.venv: | $(UV)
	$(UV) venv --quiet --no-python-downloads 2>/dev/null || { \
	  $(UV) run --quiet --no-project --python 3 --with py-rattler infra/fetch_python.py "$(CURDIR)/.tools/python" && \
	  $(UV) venv --quiet --python .tools/python/bin/python; }

# Run from / so that pyenv's python3 does not insist on the version in .python-version.
.tools/bin/uv:
	cd / && python3 -m pip install --quiet --disable-pip-version-check --target "$(CURDIR)/.tools" uv
