# Copy this to .github/workflows/ in your operator's repository, and set PROFILE.
name: handsoff

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  PROFILE: handsoff.yaml
  # To fail only on what is new, commit the report.json of a run and name it here.
  BASELINE: ""

jobs:
  conformance:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        # handsoff is tested on this one. Add those that your operator supports.
        kubernetes: ["1.34"]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
        with:
          go-version: stable
      - name: Install handsoff
        # Pin a version here, so that an upgrade is a change of its own.
        run: CGO_ENABLED=0 go install github.com/handsoff-e2e/handsoff/cmd/handsoff@latest
      - name: Allow user namespaces
        # With them an operator's command gets a pod's in-cluster config.
        run: sudo sysctl --ignore --write kernel.apparmor_restrict_unprivileged_userns=0
      - name: Run the checks
        # This ends before the job's own limit does, which leaves time for the upload.
        timeout-minutes: 30
        env:
          # setup-go turns this off, and your go.mod may ask for a newer Go than it has.
          GOTOOLCHAIN: auto
        # With exec, the signal of a cancelled job reaches handsoff and not the shell.
        run: exec handsoff run -f "$PROFILE" --baseline "$BASELINE" --kubernetes-version ${{ matrix.kubernetes }}
      - name: Show the summary
        if: always() && hashFiles('_artifacts/summary.md') != ''
        run: cat _artifacts/summary.md >> "$GITHUB_STEP_SUMMARY"
      - name: Keep the reports
        if: always()
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: handsoff-${{ matrix.kubernetes }}
          path: _artifacts
