# The everyday commands. Each first installs what it needs. CMake does the building.
PRESET ?= default
JOBS ?= $(shell nproc)

# Links to virtual environments in the user's cache folder.
VENV := build/venv
TRANSFORMERS := build/transformers-venv
PYTHON := build/python-venv
# Files under version control or about to be, less those that were deleted.
sources = $(wildcard $(shell git ls-files --cached --others --exclude-standard $(1)))
CXX_FILES = $(call sources,'*.cpp' '*.hpp' '*.cu' '*.cuh')
PYTHON_FILES = $(call sources,'*.py' '*.pyi')
TYPED_PYTHON_FILES = $(filter-out tests/%,$(PYTHON_FILES))

.PHONY: build run measure test transformers python wheel test-wheel configure lint lint-cxx lint-python format lint-tools
.NOTPARALLEL:

build: configure
	cmake --build --preset $(PRESET) --parallel $(JOBS)

run: override PRESET = default
run: configure
	cmake --build --preset $(PRESET) --parallel $(JOBS) --target vdc
	build/bin/vdc sim qwen3-8b

# On a GPU: renews the calibration, the suites, the benchmark and the docs' figures.
# See docs/benchmark.md.
measure: override PRESET = default
measure: configure
	cmake --build --preset $(PRESET) --parallel $(JOBS) --target vdc
	python3 -m analysis.measure take
	python3 -m analysis.measure install
	python3 -m analysis.measure docs

test: build
	ctest --preset $(PRESET) --parallel $(JOBS)

# Lets `make test` compare with transformers. It downloads PyTorch, which takes several gigabytes.
transformers:
	@scripts/install-packages python
	@scripts/python-environment scripts/transformers-requirements.txt $(TRANSFORMERS)

# Lets `make test` build and test the Python package.
python:
	@scripts/install-packages python
	@scripts/python-environment scripts/python-requirements.txt $(PYTHON)

# With the compiler and the flags of `make build`, so that ccache has nearly every file.
wheel: python
	@scripts/install-packages build
	rm -f dist/vdc-*.whl
	CXX="$${CXX:-c++}" CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) $(PYTHON)/bin/pip wheel . --no-deps \
	  --wheel-dir dist --config-settings cmake.define.VDC_WERROR=ON

test-wheel: wheel
	scripts/test-package dist/vdc-*.whl

configure:
	@scripts/install-packages build
	$(if $(filter sanitizers,$(PRESET)),@scripts/install-packages sanitizers)
	cmake --preset $(PRESET)

lint: lint-cxx lint-python

# clang-tidy takes its files from the build, so it skips the folders that are left out of it.
lint-cxx: override PRESET = default
lint-cxx: lint-tools configure
	@echo clang-format
	@clang-format --dry-run --Werror $(CXX_FILES)
	python3 scripts/tidy.py build --jobs $(JOBS)

lint-python: lint-tools
	$(VENV)/bin/ruff format --check $(PYTHON_FILES)
	$(VENV)/bin/ruff check $(PYTHON_FILES)
	$(VENV)/bin/mypy $(TYPED_PYTHON_FILES)

format: lint-tools
	@clang-format -i $(CXX_FILES)
	$(VENV)/bin/ruff format $(PYTHON_FILES)

lint-tools:
	@scripts/install-packages lint
	@scripts/python-environment scripts/lint-requirements.txt $(VENV)
