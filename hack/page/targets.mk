.PHONY: test-page

test-page: ## Test report.html in Chromium, which is installed if absent; SCREENSHOTS=DIR keeps pictures
	hack/page/chromium.sh
	$(GO) test -count=1 -tags browser -run '^TestBrowser' ./internal/report
