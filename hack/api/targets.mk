.PHONY: verify-api

verify-api: ## Compare the exported Go API and examples/ownsuite with the release
	GO=$(GO) hack/api/verify.sh
