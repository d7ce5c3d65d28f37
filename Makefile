PYTHON ?= python3
BIN := .venv/bin
WORKERS ?= 2

.PHONY: run quick test test-all test-browsers test-transformers test-oldest test-pretrained test-trainers
.PHONY: lint bench architectures animation messages models

run: .venv/installed
	$(BIN)/python -m seqviz.cli $(ARGS)

# To stay under a minute, it leaves out the generated scripts and the real tracebacks.
quick: .venv/installed-dev
	$(BIN)/python -m pytest -n $(WORKERS) --dist loadfile -m "not slow and not thorough" $(ARGS) \
		--ignore-glob '*/test_script.py' --ignore-glob '*/test_diagnosis.py' \
		tests/core tests/tools tests/lessons tests/released tests/test_messages.py

test: .venv/installed-dev
	node --test tests/web/*.test.js
	$(BIN)/python -m pytest -n $(WORKERS) --dist loadfile -m "not thorough" $(ARGS)

test-all: .venv/installed-dev
	node --test tests/web/*.test.js
	$(BIN)/python -m pytest -n $(WORKERS) --dist loadfile $(ARGS)

# Needs Debian's firefox-esr, webkit2gtk-driver, xvfb and xauth.
test-browsers: .venv/installed-dev .venv/browsers
	PYTHONPATH=.venv/browsers PATH="$$PATH:$(CURDIR)/.venv/browsers/driver/bin" \
		xvfb-run --auto-servernum --server-args="-screen 0 1440x1000x24" \
		$(BIN)/python -m pytest tests/other_browsers/webkit_and_firefox.py $(ARGS)

test-transformers: .venv/installed-dev .venv/transformers
	PYTHONPATH=.venv/transformers $(BIN)/python -c 'import transformers'
	PYTHONPATH=.venv/transformers $(BIN)/python -m pytest tests/test_against_transformers.py \
		tests/tools/audit/test_others_models.py tests/tools/audit/hugging_face \
		tests/reading/test_subwords.py

# The audit on real models and trainers, and our GPT-2 against theirs. It downloads some 1.5 GB.
test-pretrained: .venv/installed-dev .venv/trl
	PYTHONPATH=.venv/trl $(BIN)/python -m pytest tests/tools/audit/hugging_face/test_pretrained.py \
		tests/networks/test_gpt2.py $(ARGS)

# The recipes of docs/training.md under the real trainers, on one process and on two.
test-trainers: .venv/installed-dev .venv/transformers .venv/trainers
	PYTHONPATH=.venv/trainers:.venv/transformers $(BIN)/python -c 'import accelerate, lightning'
	PYTHONPATH=.venv/trainers:.venv/transformers $(BIN)/python -m pytest tests/trainers $(ARGS)

test-oldest: .venv/oldest/installed
	.venv/oldest/bin/python -m pytest -n $(WORKERS) --dist loadfile -m "not slow" $(ARGS) \
		tests/core tests/tools tests/reading tests/released tests/test_notebook.py tests/lessons/mistakes

lint: .venv/installed-dev node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx tsc
	npx biome check --error-on-warnings

bench: .venv/installed-dev .venv/transformers .venv/trl
	$(BIN)/python -m scripts.bench $(ARGS)

architectures: .venv/installed-dev .venv/transformers
	PYTHONPATH=.venv/transformers $(BIN)/python -m scripts.architectures $(ARGS)

animation: .venv/installed-dev
	$(BIN)/python -m scripts.animation

models: .venv/installed
	$(BIN)/python -m scripts.models $(REVIEWS)

messages: .venv/installed
	$(BIN)/python -m scripts.messages

.venv/installed: requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "seqviz needs Python 3.11 or later: try `make run PYTHON=python3.12`.")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python scripts/install.py
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/python -m pip install --quiet -r requirements-dev.txt
	touch $@

node_modules: package-lock.json
	npm ci --silent
	touch $@

.venv/transformers: requirements-transformers.txt | .venv/installed
	$(BIN)/python -m pip install --quiet --upgrade --no-warn-conflicts --no-compile --target $@ -r $<
	touch $@

# Debian has no geckodriver.
.venv/browsers: requirements-browsers.txt | .venv/installed
	rm -rf $@
	$(BIN)/python -m pip install --quiet --no-warn-conflicts --target $@ -r $<
	command -v geckodriver || micromamba create --quiet --yes --prefix "$(CURDIR)/$@/driver" \
		--channel conda-forge geckodriver
	touch $@

# conda-forge has old CPU builds of torch, which PyPI has not. pyarrow 26 cannot import NumPy 1.
.venv/oldest/installed: pyproject.toml requirements-dev.txt
	rm -rf $(@D)
	micromamba create --quiet --yes --prefix "$(CURDIR)/$(@D)" --channel conda-forge python=3.11 pip \
		"py$$($(PYTHON) scripts/oldest.py | grep ^torch)=cpu_generic*" \
		"$$($(PYTHON) scripts/oldest.py | grep ^numpy)"
	$(@D)/bin/python -m pip install --quiet --no-compile $$($(PYTHON) scripts/oldest.py) "pyarrow<26" \
		--constraint requirements-dev.txt hypothesis openpyxl playwright pytest pytest-xdist
	touch $@

# trl itself comes without its dependencies, among which is a second torch.
.venv/trl: requirements-transformers.txt | .venv/installed
	$(BIN)/python -m pip install --quiet --upgrade --no-warn-conflicts --target $@ -r $< datasets
	$(BIN)/python -m pip install --quiet --upgrade --target $@ --no-deps trl==1.20.0 accelerate
	touch $@

# Without their dependencies, among which is a second torch. .venv/transformers has the rest.
.venv/trainers: requirements-trainers.txt | .venv/installed
	$(BIN)/python -m pip install --quiet --upgrade --no-compile --target $@ --no-deps -r $<
	touch $@
