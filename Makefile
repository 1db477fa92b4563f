PYTHON ?= python3
BIN := .venv/bin

.PHONY: run share runtime optional-runtime test browser nginx constraints

run: .venv/installed optional-runtime
	$(BIN)/fm-lab

share: .venv/installed optional-runtime
	$(BIN)/fm-lab --share

# The code lab's Python runtime and editor. The command does nothing if they are up to date.
runtime: .venv/installed
	$(BIN)/fm-lab install-runtime

# The lesson works without them, so a missing Node.js or network is not an error here.
optional-runtime: .venv/installed
	@$(BIN)/fm-lab install-runtime > /dev/null || true

test: .venv/installed-for-tests node_modules/.package-lock.json runtime browser nginx
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	npm test
	$(BIN)/pytest -q -n 2 --dist loadfile

# Rebuilt when the required Python changes.
.venv/pyvenv.cfg: .python-version
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "FM Lab needs Python 3.15 or later. Try: make run PYTHON=python3.15")'
	$(PYTHON) -m venv --clear .venv

.venv/installed: pyproject.toml requirements.txt constraints.txt .venv/pyvenv.cfg
	$(BIN)/python -m pip install -q -c constraints.txt --build-constraint constraints.txt -e .
	touch $@

.venv/installed-for-tests: pyproject.toml requirements.txt constraints.txt .venv/pyvenv.cfg
	$(BIN)/python -m pip install -q -c constraints.txt --build-constraint constraints.txt -e '.[test]'
	touch $@ .venv/installed

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund

# The tests take a Chromium from the PATH, or else Playwright's own.
browser: .venv/installed-for-tests
	@if command -v chromium-headless-shell || command -v chromium || command -v chromium-browser || command -v google-chrome; then :; \
	elif [ "$$(id -u)" = 0 ] && grep -qsx ID=debian /etc/os-release; then \
		apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq -y chromium-headless-shell fonts-noto-cjk; \
	else $(BIN)/playwright install chromium; fi

# For the test of two replicas, which is skipped without it.
nginx:
	@if ! command -v nginx && [ "$$(id -u)" = 0 ] && grep -qsx ID=debian /etc/os-release; then \
		apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq -y nginx; fi

# Pins the newest versions that pyproject.toml and requirements.txt allow. Run the tests before committing them.
constraints:
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install -q -e '.[test]' hatchling hatch-requirements-txt editables
	$(BIN)/python -m pip list --format=freeze --exclude-editable --exclude pip > constraints.txt
