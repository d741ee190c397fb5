# Each target sets up all that it needs. `demo` and `test` need only Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
ADAPTER := build/armnn-adapter
ARMNN_SOURCE := build/armnn-source
NODE_MODULES := spec/node_modules/.ready
SITE_MODULES := docs/site/node_modules/.ready

# The suite starts itself hundreds of times, and would compile itself each time.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test interop lint spec spec-check site model soak bench bench-record fuzz mutants bugs

demo: $(READY)  ## Test the reference target, and print the report.
	$(BIN)/pipeprof test target --driven

test: $(READY)  ## Run all tests. Those that need something missing skip, and say what.
	$(BIN)/pytest -n 4 --dist worksteal $(PYTEST_ARGS)

interop: $(READY) $(ADAPTER)  ## Build the adapter for real Arm NN, and test against it.
	CI=true $(BIN)/pytest -n 2 --dist worksteal -m interop

soak: $(READY)  ## 100,000 generated steps, 10,000 runs of the model, and every case on every fault and variant.
	EVERY_CASE=1 $(BIN)/pytest -n 2 --dist worksteal tests/conformance/*/test_faults*.py tests/conformance/judging tests/conformance/harness \
	    tests/conformance/tools/profiles/test_windows.py
	$(BIN)/python -m tests.conformance.harness.soak
	$(BIN)/python -m tests.spec.model.runs

bench: $(READY) build/arm-decoder  ## Speed and memory, as ratios within one run. BENCH_ARGS=--help lists the parts.
	if test -d /usr/include/armnn; then $(MAKE) $(ADAPTER); fi
	$(BIN)/python -m tests.benchmarks $(BENCH_ARGS)

bench-record: $(READY) $(ADAPTER)  ## Six minutes of `record` against a bare loop, on real Arm NN.
	$(BIN)/python -m tests.benchmarks.recording

fuzz: $(READY)  ## Ten minutes for each fuzzer.
	$(BIN)/pip install --quiet --editable '.[fuzz]'
	for name in parsers judge commands; do $(BIN)/python -m tests.fuzz $$name 600 || exit; done

MUTANTS_ARGS ?= --sample 300 --seed 2033
mutants: $(READY)  ## Have the suite kill mutants of the reference. MUTANTS_ARGS=--help says how.
	$(BIN)/pip install --quiet --editable '.[mutants]'
	$(BIN)/python -m tests.mutants $(MUTANTS_ARGS)

bugs: $(READY)  ## Test the C target with each bug of tests/bugs in it.
	$(BIN)/python -m tests.bugs $(BUGS_ARGS)

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

spec: $(READY) $(NODE_MODULES)  ## Regenerate all that derives from spec/. Needs Node.js.
	$(BIN)/python -m spec.generator

spec-check: $(READY) $(NODE_MODULES)
	$(BIN)/python -m spec.generator --check

# The specification and the manual as a site that works offline. A broken link fails. Needs Node.js.
site build/site/index.html: $(READY) $(SITE_MODULES) $(wildcard *.md spec/*.md docs/*.md docs/reference/*.md docs/site/*.*)
	$(BIN)/mkdocs build --config-file docs/site/mkdocs.yml

model: $(READY)  ## Have Spin verify the formal model. Needs spin and gcc.
	$(BIN)/python -m spec.verifier

$(READY): pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv --upgrade-deps .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

%/node_modules/.ready: %/package.json
	cd $* && npm install --no-audit --no-fund
	touch $@

$(ADAPTER): conformance/adapters/armnn_adapter.cpp
	mkdir -p build
	$(CXX) -std=c++17 -O1 -Wall $< -larmnn -pthread -o $@

build/busy_app: tests/interop/busy_app.cpp
	mkdir -p build
	$(CXX) -std=c++17 $< -larmnn -pthread -o $@

# Debian 13's Arm NN, which runs on that release's own libc and libstdc++.
NEWER := $(CURDIR)/build/armnn-23.08
NEWER_LIBRARIES = $(NEWER)/usr/lib/$(shell $(CXX) -print-multiarch)
$(ADAPTER)-23.08: conformance/adapters/armnn_adapter.cpp | $(NEWER)
	$(CXX) -std=c++17 -Wno-deprecated-declarations -isystem $(NEWER)/usr/include $< -o $@ -pthread \
	    -DBACKENDS_PATH='"$(NEWER_LIBRARIES)/armnn33"' $(NEWER_LIBRARIES)/libarmnn.so \
	    -Wl,--allow-shlib-undefined,--disable-new-dtags,-rpath,$(NEWER_LIBRARIES) \
	    -Wl,--dynamic-linker,$$(echo $(NEWER_LIBRARIES)/ld-linux*)

$(NEWER):
	tests/interop/debian.sh binary trixie $@ \
	    libarmnn33t64 libarmnn-dev libarmnn-cpuref-backend33 libc6 libstdc++6 libgcc-s1

PROFILING := $(ARMNN_SOURCE)/profiling
build/arm-decoder: tests/benchmarks/arm_decoder.cpp | $(ARMNN_SOURCE)
	$(CXX) -std=c++17 -O2 -DNDEBUG -I$(PROFILING) -I$(PROFILING)/common/include $< -o $@ \
	    $(PROFILING)/server/src/timelineDecoder/*.cpp \
	    $(PROFILING)/common/src/SwTrace.cpp $(PROFILING)/common/src/CommonProfilingUtils.cpp \
	    $(PROFILING)/common/src/CommandHandlerFunctor.cpp

build/gatordmock: tests/interop/gatordmock.sh | $(ARMNN_SOURCE)
	$< $(ARMNN_SOURCE) $@

$(ARMNN_SOURCE):
	tests/interop/debian.sh source bookworm $@ armnn
