.PHONY: bench soak test-race bench-binaries

ROUNDS ?= 5
BENCH ?= .
# Further profiles to measure. Their operators run as they are, so give make a network namespace of its own.
PROFILES ?=
# The check that is run again on a kept cluster, in place of scope/created.
ONLY ?=

bench-binaries:
	$(GO) build -o bin/bench/ ./cmd/handsoff ./examples/stamper ./examples/faulty ./hack/bench/baseline github.com/onsi/ginkgo/v2/ginkgo
	$(GO) build -o bin/bench/sites ./examples/sites/cmd
	$(GO) build -o bin/bench/etcd go.etcd.io/etcd/server/v3
	$(GO) test -c -o bin/bench/e2e.test ./e2e

bench: bench-binaries ## Measure speed and memory on an idle Linux machine; BENCH=Run chooses one, ROUNDS=1 is quicker, and PROFILES="a.yaml b.yaml" adds operators
	BENCH_PROFILES='$(abspath $(PROFILES))' BENCH_ONLY='$(ONLY)' \
	$(GO) test -p 1 -tags bench -run '^$$' -bench '$(BENCH)' -benchtime $(ROUNDS)x -timeout 12h ./hack/bench ./internal/record/recorder ./framework/cli

soak: bench-binaries ## Run correct and faulty operators 100 times, and count wrong verdicts; SOAK=-soak.runs=20 is quicker
	$(GO) test -tags bench -count 1 -v -run '^TestSoak' -timeout 6h ./hack/bench $(SOAK)

test-race: ## Run the tests with the race detector, also in handsoff's own processes; RUN=regexp chooses some
	CGO_ENABLED=1 GOFLAGS=-race GORACE=halt_on_error=1 $(GO) test -count 1 -parallel 2 -timeout 6h -run '$(RUN)' ./framework/... ./internal/... ./test/...
