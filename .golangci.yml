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
      # docs/architecture.md draws these directions.
      rules:
        run:
          files: ["**/framework/internal/run/**", "!$test"]
          deny:
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/commands
        record:
          files: ["**/framework/internal/record/**", "!$test"]
          deny:
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/commands
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/run
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/report
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/judge
        report:
          files: ["**/framework/internal/report/**", "!$test"]
          deny:
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/commands
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/run
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/record
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/profile
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/cluster
        judge:
          files: ["**/framework/internal/judge/**", "!$test"]
          deny:
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/commands
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/run
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/record
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/report
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/profile
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/cluster
            - pkg: k8s.io/client-go
              desc: rules read the ledger, never the cluster
        profile:
          files: ["**/framework/internal/profile/**", "!$test"]
          deny:
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/commands
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/run
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/record
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/report
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/judge
        cluster:
          files: ["**/framework/internal/cluster/**", "!$test"]
          deny:
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/commands
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/run
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/record
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/report
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/judge
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/profile
        ledger:
          files: ["**/framework/internal/ledger/**", "!$test"]
          deny:
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/commands
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/run
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/record
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/report
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/judge
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/profile
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/cluster
        base:
          files: ["**/framework/internal/base/**", "!$test"]
          deny:
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/commands
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/run
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/record
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/report
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/judge
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/profile
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/cluster
            - pkg: github.com/handsoff-e2e/handsoff/framework/internal/ledger
        history:
          files: ["**/framework/internal/ledger/history/**"]
          deny:
            - pkg: k8s.io/client-go
              desc: rules read the ledger, never the cluster
        framework:
          files: ["**/framework/**"]
          deny:
            - pkg: github.com/handsoff-e2e/handsoff/suites
              desc: the framework must not know the checks' actions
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
