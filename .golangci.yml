version: "2"
run:
  build-tags: [kind, realkops, browser, bench]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - ginkgolinter
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        imports-run-one-way:
          files: ["**/framework/**"]
          deny:
            - pkg: github.com/handsoff-e2e/handsoff/suites
              desc: the framework must not know the checks
        rules-are-pure:
          files: ["**/judge/**", "**/evidence/**", "**/history/**"]
          deny:
            - pkg: k8s.io/client-go
              desc: rules read the ledger, never the cluster
    revive:
      enable-default-rules: true
      rules:
        - name: dot-imports
          arguments:
            - allowedPackages: [github.com/onsi/gomega]
    staticcheck:
      dot-import-whitelist: [github.com/onsi/gomega]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/handsoff-e2e/handsoff]
