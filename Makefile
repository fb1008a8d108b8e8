PYTHON ?= python3
# The Kubernetes version of the sandbox: 1.29 to 1.34, 1.37, or a full version. Past 1.34 it needs Go.
KUBERNETES ?= 1.34
export RESTAMP_SANDBOX_KUBERNETES := $(KUBERNETES)

# The tests start restamp hundreds of times, and each start would compile it anew.
unexport PYTHONDONTWRITEBYTECODE

BIN := .venv/bin
READY := .venv/.ready
RELEASE_READY := .venv/.release-ready
LOCK := $(BIN)/uv pip compile --quiet --universal --generate-hashes --no-header --no-annotate \
	--python-version 3.11

.PHONY: servers bench demo unit test slow e2e neighbours soak histories fuzz lint generate lock release

demo: $(READY)
	$(BIN)/restamp demo $(ARGS)

# The order of a set of strings follows from this, and a simulation's replay from that order.
unit test histories: export PYTHONHASHSEED ?= 0

# The tests are bound by CPU, and Kubernetes' programs use less of it if they may use more memory.
test: export GOGC ?= 300

# Needs no control plane, and so no download.
unit: $(READY)
	$(BIN)/pytest -q -n 2 --dist worksteal --cov --cov-report= --hypothesis-profile=quick \
		tests/unit tests/sim $(ARGS)
	@for part in model selection stamp evidence watcher features; do \
		echo "coverage of $$part: $$($(BIN)/coverage report --format=total --include="*/$$part/*")%"; \
	done

# Apart from the tests, since a build outlasts a test's timeout.
servers: $(READY)
	@$(BIN)/python -c "from restamp.demo.binaries import program; program('kube-apiserver')"

# More workers than cores, since the cluster tests spend half of their time waiting.
test: lint servers
	$(BIN)/pytest -q -n 4 --dist loadfile -m "not slow" $(ARGS)

# Upgrades beside the last release, a short soak, and the tests that wait out real minutes.
slow: $(RELEASE_READY)
	$(BIN)/pytest -q -n 3 --dist loadfile -m slow $(ARGS)

# The real image and chart on a real node. It needs root and the packages in .ci/run.
e2e: $(READY)
	$(BIN)/python -m tests.node $(BIN)/pytest -q tests/e2e $(ARGS)

# Beside the real Argo CD, Flux and OpenTofu, in a network namespace.
neighbours: $(READY)
	$(BIN)/python -m tests.neighbours -q $(ARGS)

# With peers: make bench ARGS="--reloader PATH --wave PATH".
bench: $(READY)
	$(BIN)/python -m bench $(ARGS)

soak: $(READY)
	$(BIN)/python -m tests.soak $(ARGS)

histories: $(READY)
	$(BIN)/python -m tests.sim.histories $(ARGS)

# atheris has wheels for few platforms, so it stays out of the other locks.
fuzz: $(READY)
	$(BIN)/pip install --quiet --no-deps --require-hashes -r requirements/fuzz.txt
	$(BIN)/python -m tests.fuzz $(ARGS)

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites the files that are made from the code. A test fails when they are stale.
generate: $(READY)
	$(BIN)/python -m tools.generate

# The files go to dist/. ARGS=--help lists the options.
release: $(RELEASE_READY)
	$(BIN)/python -m tools.release $(ARGS)

lock: $(READY)
	$(LOCK) pyproject.toml -o requirements/runtime.txt
	$(LOCK) pyproject.toml --extra sandbox --group dev -c requirements/runtime.txt \
		-o requirements/dev.txt
	$(LOCK) --group fuzz -o requirements/fuzz.txt
	$(LOCK) --group release -c requirements/dev.txt -o requirements/release.txt

$(READY): pyproject.toml requirements/dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-deps --require-hashes -r requirements/dev.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

$(RELEASE_READY): $(READY) requirements/release.txt
	$(BIN)/pip install --quiet --no-deps --require-hashes -r requirements/release.txt
	touch $@
