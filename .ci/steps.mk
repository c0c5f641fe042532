# The steps of .ci/run. Each starts once those that it needs have passed, and prints when it ends.
# Tests have time limits, so they come first; the steps under `nice` take the cores that they leave.
STEPS := tools transformers build test wheel lint sanitizers-build sanitizers-test
.PHONY: all $(STEPS)

all: $(STEPS)
	@echo "steps: $(words $^) passed, 0 failed"

# Only this step may use apt, which serves one caller at a time.
tools:
	time for group in sanitizers lint slurm browser; do scripts/install-packages $$group; done

transformers:
	time make transformers

build:
	time make python build

test: build tools transformers
	time .ci/longest-first build make test

wheel: build
	time nice -n 10 make test-wheel

lint: build tools
	time nice -n 19 make lint --assume-old=configure

sanitizers-build: tools
	time nice -n 10 make build PRESET=sanitizers

sanitizers-test: sanitizers-build test
	time .ci/longest-first build-sanitizers make test PRESET=sanitizers

SHELL := bash
.SHELLFLAGS := -ec
export TIMEFORMAT = $@ took %0R s; CPU time: %0U s user, %0S s system
# Each step's make runs as it would by hand.
unexport MAKEFLAGS
