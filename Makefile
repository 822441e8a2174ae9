GO ?= go
# Images need static binaries, and one setting for all targets compiles everything once.
export CGO_ENABLED ?= 0
# A run leaves a core idle while its clock is moved, so twice as many as there are cores keeps those busy.
PARALLEL ?= $(shell echo $$(( 2 * $$(getconf _NPROCESSORS_ONLN) )))
# The linter's cache holds absolute paths, so one that another checkout has filled reports that checkout's files.
export GOLANGCI_LINT_CACHE ?= $(CURDIR)/bin/golangci-lint-cache
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

LAB := hack/kind-lab/lab.sh
IN_LAB_IF_UP = $(shell hack/kind-lab/engine.sh pid >/dev/null 2>&1 && echo $(LAB) run)
IN_LAB_IF_NO_DOCKER = $(shell docker ps >/dev/null 2>&1 || echo $(LAB) run)

UNIT_TESTS := ./framework/... ./internal/... ./suites/... ./docs/... ./hack/...
# Tests that build a program do so in a child process, where Go's test cache does not see the sources.
TEST_UNCACHED = $(GO) test -count 1 -parallel $(PARALLEL) -timeout 90m
# The files of test/ that `make test-core` runs whole: runs that are aborted, Ginkgo as a user calls it, the tutorial, and what must do no harm.
CORE_FILES := $(addprefix test/,abort_test.go wrapper_test.go ginkgo_test.go ownsuite_test.go tutorial_test.go machine_test.go existing_test.go)
CORE_TESTS = $(shell sed -n 's/^func \(Test[[:alnum:]]*\).*/\1/p' $(CORE_FILES) | paste -s -d '|' -)

.PHONY: help e2e e2e-kind test test-core test-live test-kind test-kind-core
.PHONY: kind-lab kind-lab-down demo build dist verify-tidy lint clean

help: ## List the targets
	@sed -n 's/^\([a-z0-9-]*\):.*## /\1\t/p' $(MAKEFILE_LIST)

e2e: ## Run the suite on the example operator, or on $HANDSOFF_PROFILE
	$(GO) tool ginkgo -p ./e2e

e2e-kind: ## Run it on kind, with the example in pods from its chart. Needs Docker, or `make kind-lab`
	$(GO) mod download
	HANDSOFF_PROFILE="$${HANDSOFF_PROFILE:-examples/stamper/helm.yaml}" $(IN_LAB_IF_UP) $(GO) tool ginkgo -p ./e2e -- --provider=kind

test: ## Run the quick unit tests, and every case on a real API server; RUN=regexp chooses cases
	$(GO) test -short $(UNIT_TESTS)
	$(TEST_UNCACHED) -short $(if $(value RUN),-run '^TestCases$$/($(value RUN))') ./test

test-core: ## Run the slow unit tests, the aborted runs, the Ginkgo suites, the tutorial and the tests for harm
	$(TEST_UNCACHED) $(UNIT_TESTS)
	$(TEST_UNCACHED) -run '^($(CORE_TESTS))$$' ./test

test-live: ## Run all tests that need no nodes
	$(TEST_UNCACHED) $(UNIT_TESTS)
	$(TEST_UNCACHED) ./test

test-kind: KIND_TESTS := ^TestKind
test-kind: ## Run the tests on real kind. With no Docker they run in the lab, which needs root
test-kind-core: KIND_TESTS := ^TestKindCore
test-kind-core: ## Run the core of them
test-kind test-kind-core:
	$(GO) mod download
	$(or $(IN_LAB_IF_UP),$(IN_LAB_IF_NO_DOCKER)) $(GO) test -count 1 -tags kind -run '$(KIND_TESTS)' -timeout 50m ./test

kind-lab: ## Build a node image and start an engine, on a host that can get neither
	$(LAB) up

kind-lab-down: ## Stop that engine
	$(LAB) down

demo: build ## Watch a planted fault being caught
	bin/handsoff demo

build: ## Build bin/handsoff
	$(GO) build -o bin/handsoff ./cmd/handsoff

dist: ## Write an archive for each of $PLATFORMS into dist/, with checksums
	GO=$(GO) hack/dist.sh $(PLATFORMS)

verify-tidy: ## Check that go.mod and go.sum are tidy
	$(GO) mod tidy -diff
	$(GO) -C examples/ownsuite mod tidy -diff

lint: ## Type-check and lint all code
	$(GO) build ./...
	$(GO) vet -tags kind,realkops,browser,bench ./...
	$$(hack/golangci-lint.sh) run
	cd hack/kind-lab/tools && $(GO) vet ./... && $$(../../golangci-lint.sh) run
	cd hack/prow && $(GO) vet ./junit && $$(../golangci-lint.sh) run ./junit && $$(../golangci-lint.sh) fmt --diff ./jobs

clean: ## Remove what builds and runs have left in the tree
	rm -rf bin dist _artifacts examples/*/bin

include hack/bench/targets.mk hack/kops/targets.mk hack/page/targets.mk hack/prow/targets.mk
