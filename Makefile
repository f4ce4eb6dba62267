# The front door. Each target first installs the packages that it lacks, on Debian and Ubuntu.
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
PREFIX ?= /usr/local
# The system's interpreter, because it is the one that sees the system's packages.
PYTHON ?= /usr/bin/python3

# Compiling each folder as one unit is three times as fast. OFF makes small rebuilds quicker.
UNITY ?= ON

configure = cmake -S . -B build -G Ninja --log-level=WARNING -DCALLSCOPE_TESTS=$(1) \
  -DCMAKE_UNITY_BUILD=$(UNITY) -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 $(CMAKE_FLAGS)
compile = cmake --build build --parallel $(JOBS)

.PHONY: all install package demo test test-cpython lint bench clean
.NOTPARALLEL:

all:
	@scripts/install-packages build
	$(call configure,OFF)
	$(compile)

install: all
	cmake --install build --prefix "$(PREFIX)"

package: all
	@scripts/install-packages package
	cd build && cpack

demo: all
	@scripts/install-packages demo
	build/callscope count -o build/demo.prof -- $(PYTHON) examples/word_frequencies.py
	build/callscope report build/demo.prof

test:
	@scripts/install-packages build package test
	$(call configure,ON)
	$(compile)
	ctest --test-dir build --parallel $(JOBS) --output-on-failure --progress
	$(PYTHON) -m pytest --numprocesses $(JOBS) $(PYTEST_FLAGS)
	npm test --silent --prefix viewer

test-cpython: all
	@scripts/install-packages cpython
	$(PYTHON) scripts/compare_cpython_tests.py $(MODULES)

lint:
	@scripts/install-packages build test lint
	$(call configure,ON)
	$(compile) --target viewer_bundle
	JOBS=$(JOBS) PYTHON=$(PYTHON) scripts/lint

bench: all
	@scripts/install-packages bench
	$(PYTHON) -m bench $(BENCH_FLAGS)

clean:
	rm -rf build
