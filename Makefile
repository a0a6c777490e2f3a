# Each target sets up .venv by itself, from the Python that .python-version names.
# That is 3.14 for as long as onnxruntime has no build for 3.15.

VERSION := $(shell cat .python-version)
PYTHON ?= $(shell for name in python$(VERSION) python3; do \
	$$name -V 2>/dev/null | grep -qF ' $(VERSION).' && echo $$name && break; done)
BIN := .venv/bin
INSTALLED := .venv/.installed
EXTRAS = $$($(BIN)/python -c 'import tomllib; \
	print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["optional-dependencies"], sep=",")')

.PHONY: demo server-demo test check bench install

demo: install
	@$(BIN)/python examples/demo.py

# Needs PostgreSQL's programs, and starts a cluster of its own.
server-demo: install
	@$(BIN)/python examples/server_demo.py

# A third worker keeps two cores busy while a test waits for a server.
test: install
	$(BIN)/pytest -n 3 --dist worksteal

check: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# make bench [DATA=folder] [WORK=folder] [ONLY=a part in bench/__main__.py] [ARGS="--rows search --no-peers"]
bench: install
	@$(BIN)/python -m bench $(ONLY) $(if $(DATA),--data "$(DATA)") $(if $(WORK),--work "$(WORK)") $(ARGS)

# pip compiles the dependencies but not an editable project, and with PYTHONDONTWRITEBYTECODE
# set, Python would compile it again at every start.
install: $(INSTALLED)
	@$(BIN)/python -m compileall -q src

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Garner and its dependencies into .venv" >&2
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check \
		--constraint constraints.txt --editable ".[$(EXTRAS)]"
	@touch $@

$(BIN)/pip:
	$(or $(PYTHON),$(error Garner needs Python $(VERSION). Install it, or name one with PYTHON=/path/to/python)) -m venv .venv
