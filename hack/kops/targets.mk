.PHONY: test-kops

# kops needs a newer Go than handsoff does.
bin/kops: hack/kops/go.mod hack/kops/go.sum
	GOTOOLCHAIN=auto $(GO) build -C hack/kops -o "$(CURDIR)/$@" k8s.io/kops/cmd/kops

test-kops: bin/kops ## Run the kops provider against real kops, offline (Linux; its first build is slow)
	$(GO) test -c -tags realkops -o bin/kops.test ./internal/cluster/providers/kops
	cd internal/cluster/providers/kops && "$(CURDIR)/hack/kops/offline.sh" \
		HANDSOFF_REAL_KOPS="$(CURDIR)/bin/kops" "$(CURDIR)/bin/kops.test" -test.run '^TestRealKops' -test.v -test.timeout 20m
