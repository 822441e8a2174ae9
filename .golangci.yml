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
          files: ["**/internal/run/**", "!$test"]
          deny:
            - pkg: github.com/handsoff-e2e/handsoff/internal/commands
        record:
          files: ["**/internal/record/**", "!$test"]
          deny:
            - pkg: github.com/handsoff-e2e/handsoff/internal/commands
            - pkg: github.com/handsoff-e2e/handsoff/internal/run
            - pkg: github.com/handsoff-e2e/handsoff/internal/report
            - pkg: github.com/handsoff-e2e/handsoff/internal/judge
        report:
          files: ["**/internal/report/**", "!$test"]
          deny:
            - pkg: github.com/handsoff-e2e/handsoff/internal/commands
            - pkg: github.com/handsoff-e2e/handsoff/internal/run
            - pkg: github.com/handsoff-e2e/handsoff/internal/record
            - pkg: github.com/handsoff-e2e/handsoff/internal/profile
            - pkg: github.com/handsoff-e2e/handsoff/internal/cluster
        judge:
          files: ["**/internal/judge/**", "!$test"]
          deny:
            - pkg: github.com/handsoff-e2e/handsoff/internal/commands
            - pkg: github.com/handsoff-e2e/handsoff/internal/run
            - pkg: github.com/handsoff-e2e/handsoff/internal/record
            - pkg: github.com/handsoff-e2e/handsoff/internal/report
            - pkg: github.com/handsoff-e2e/handsoff/internal/profile
            - pkg: github.com/handsoff-e2e/handsoff/internal/cluster
            - pkg: k8s.io/client-go
              desc: rules read the ledger, never the cluster
        profile:
          files: ["**/internal/profile/**", "!$test"]
          deny:
            - pkg: github.com/handsoff-e2e/handsoff/internal/commands
            - pkg: github.com/handsoff-e2e/handsoff/internal/run
            - pkg: github.com/handsoff-e2e/handsoff/internal/record
            - pkg: github.com/handsoff-e2e/handsoff/internal/report
            - pkg: github.com/handsoff-e2e/handsoff/internal/judge
        cluster:
          files: ["**/internal/cluster/**", "!$test"]
          deny:
            - pkg: github.com/handsoff-e2e/handsoff/internal/commands
            - pkg: github.com/handsoff-e2e/handsoff/internal/run
            - pkg: github.com/handsoff-e2e/handsoff/internal/record
            - pkg: github.com/handsoff-e2e/handsoff/internal/report
            - pkg: github.com/handsoff-e2e/handsoff/internal/judge
            - pkg: github.com/handsoff-e2e/handsoff/internal/profile
        ledger:
          files: ["**/internal/ledger/**", "!$test"]
          deny:
            - pkg: github.com/handsoff-e2e/handsoff/internal/commands
            - pkg: github.com/handsoff-e2e/handsoff/internal/run
            - pkg: github.com/handsoff-e2e/handsoff/internal/record
            - pkg: github.com/handsoff-e2e/handsoff/internal/report
            - pkg: github.com/handsoff-e2e/handsoff/internal/judge
            - pkg: github.com/handsoff-e2e/handsoff/internal/profile
            - pkg: github.com/handsoff-e2e/handsoff/internal/cluster
        base:
          files: ["**/internal/base/**", "!$test"]
          deny:
            - pkg: github.com/handsoff-e2e/handsoff/internal/commands
            - pkg: github.com/handsoff-e2e/handsoff/internal/run
            - pkg: github.com/handsoff-e2e/handsoff/internal/record
            - pkg: github.com/handsoff-e2e/handsoff/internal/report
            - pkg: github.com/handsoff-e2e/handsoff/internal/judge
            - pkg: github.com/handsoff-e2e/handsoff/internal/profile
            - pkg: github.com/handsoff-e2e/handsoff/internal/cluster
            - pkg: github.com/handsoff-e2e/handsoff/internal/ledger
        history:
          files: ["**/internal/ledger/history/**"]
          deny:
            - pkg: k8s.io/client-go
              desc: rules read the ledger, never the cluster
        scenarios:
          files: ["**/internal/run/rounds/**", "**/suites/scenarios/**", "!$test"]
          deny:
            - pkg: github.com/handsoff-e2e/handsoff/internal/judge/rules
              desc: scenarios act, and only the ledger leads from them to a rule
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
