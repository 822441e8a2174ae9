GO ?= go
# Images need static binaries, and one setting for all targets compiles everything once.
export CGO_ENABLED ?= 0
# Cases mostly wait, so twice as many as there are cores keeps those busy.
PARALLEL ?= $(shell echo $$(( 2 * $$(getconf _NPROCESSORS_ONLN) )))
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

LAB := hack/kind-lab/lab.sh
IN_LAB_IF_UP = $(shell hack/kind-lab/engine.sh pid >/dev/null 2>&1 && echo $(LAB) run)
IN_LAB_IF_NO_DOCKER = $(shell docker ps >/dev/null 2>&1 || echo $(LAB) run)

.PHONY: help e2e e2e-kind test test-kind kind-lab kind-lab-down demo build dist lint clean

help: ## List the targets
	@sed -n 's/^\([a-z0-9-]*\):.*## /\1\t/p' $(MAKEFILE_LIST)

e2e: ## Run the suite on the example operator, or on $HANDSOFF_PROFILE
	$(GO) tool ginkgo -p ./e2e

e2e-kind: ## Run it on kind, with the example in pods from its chart. Needs Docker, or `make kind-lab`
	$(GO) mod download
	HANDSOFF_PROFILE="$${HANDSOFF_PROFILE:-examples/stamper/helm.yaml}" $(IN_LAB_IF_UP) $(GO) tool ginkgo -p ./e2e -- --provider=kind

test: ## Run the tests, among them every planted fault on a real API server
	$(GO) test -parallel $(PARALLEL) -timeout 50m ./framework/... ./suites/... ./hack/... ./test/...

test-kind: ## Run the tests on real kind. With no Docker they run in the lab, which needs root
	$(GO) mod download
	$(or $(IN_LAB_IF_UP),$(IN_LAB_IF_NO_DOCKER)) $(GO) test -count 1 -tags kind -run '^TestKind' -timeout 50m ./test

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

lint: ## Type-check and lint all code
	$(GO) build ./...
	$(GO) vet -tags kind,realkops,browser,bench ./...
	$$(hack/golangci-lint.sh) run
	cd hack/kind-lab/tools && $(GO) vet ./... && $$(../../golangci-lint.sh) run
	cd hack/prow && $(GO) vet ./junit && $$(../golangci-lint.sh) run ./junit && $$(../golangci-lint.sh) fmt --diff ./jobs

clean: ## Remove what builds and runs have left in the tree
	rm -rf bin dist _artifacts examples/*/bin

include hack/bench/targets.mk hack/kops/targets.mk hack/page/targets.mk hack/prow/targets.mk
