GO ?= go
# Images need static binaries, and one setting for all targets compiles everything once.
export CGO_ENABLED ?= 0
# Cases mostly wait, so twice as many as there are cores keeps those busy.
PARALLEL ?= $(shell echo $$(( 2 * $$(getconf _NPROCESSORS_ONLN) )))

.PHONY: help e2e test demo build lint clean

help: ## List the targets
	@sed -n 's/^\([a-z0-9-]*\):.*## /\1\t/p' $(MAKEFILE_LIST)

e2e: ## Run the suite on the example operator, or on $HANDSOFF_PROFILE
	$(GO) tool ginkgo -p ./e2e

test: ## Run the tests, among them every planted fault on a real API server
	$(GO) test -parallel $(PARALLEL) -timeout 40m ./framework/... ./suites/... ./test/...

demo: build ## Watch a planted fault being caught
	bin/handsoff run -f examples/faulty/profile.yaml --only scope/created; test $$? -eq 1

build: ## Build bin/handsoff
	$(GO) build -o bin/handsoff ./cmd/handsoff

lint: ## Type-check and lint all code
	$(GO) build ./...
	$(GO) vet ./...
	$$(hack/golangci-lint.sh) run

clean: ## Remove what builds and runs have left in the tree
	rm -rf bin _artifacts examples/*/bin
