PYTHON ?= python3
BIN := .venv/bin
EXTRAS := cluster,dev,mcp,ocr,semantic,word2vec
LOWEST_EXTRAS := cluster,mcp,ocr,semantic,word2vec
LOWEST_INSTALL := .venv-lowest/bin/uv pip install --quiet --python .venv-lowest

.PHONY: install run serve test test-lowest bench clean

# pip compiles an ordinary install, but not an editable one, whose commands would start slowly if Python may not cache.
install: .venv/installed
	@$(BIN)/python -m compileall -q src

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "wenmai needs Python 3.11 or later; name one with PYTHON=")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$(EXTRAS)]'
	touch $@

run: install
	$(BIN)/wenmai summarize examples/en examples/zh -n 2
	@echo
	$(BIN)/wenmai keywords examples/en examples/zh -n 5
	@echo
	$(BIN)/wenmai similar examples/en examples/zh -n 1

serve: install
	$(BIN)/wenmai index example-library examples
	$(BIN)/wenmai serve example-library

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src
	$(BIN)/lint-imports
	$(BIN)/pytest -q -rfEs

# The oldest version of each dependency that pyproject.toml allows, with today's test tools.
test-lowest:
	$(PYTHON) -m venv --clear .venv-lowest
	.venv-lowest/bin/python -m pip install --quiet --disable-pip-version-check uv
	$(LOWEST_INSTALL) --resolution lowest-direct --editable '.[$(LOWEST_EXTRAS)]'
	$(LOWEST_INSTALL) --editable '.[dev]'
	.venv-lowest/bin/pytest -q -rfEs

# DATA is the folder that benchmarks/README.md describes.
bench: install
	@test -d "$(DATA)" || { echo "usage: make bench DATA=folder"; exit 2; }
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$(EXTRAS),bench]'
	status=0; for script in benchmarks/speed_*.py; do $(BIN)/python $$script "$(DATA)" || status=1; done; exit $$status

clean:
	rm -rf .venv .venv-lowest build dist .*_cache .hypothesis
