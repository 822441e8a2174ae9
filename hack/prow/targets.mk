.PHONY: verify-prow verify-prow-jobs verify-prow-junit

verify-prow: verify-prow-junit verify-prow-jobs ## Check the jobs and the reports with Prow's own code

# Prow imports encoding/json/jsontext, an experiment in Go 1.26. Its 1,500 packages run
# for a moment only, so they are compiled without optimisation and not vetted.
verify-prow-jobs: ## Load kubetest-config/prow with Prow's config loader; the first build takes minutes
	GOEXPERIMENT=jsonv2 $(GO) -C hack/prow test -count=1 -vet=off -gcflags='all=-N -l -dwarf=false' ./jobs

verify-prow-junit: ## Read the reports of real runs with the parser of Spyglass and TestGrid
	$(GO) -C hack/prow test -count=1 ./junit
