// Package e2e is the entry point for `ginkgo -p ./e2e`.
package e2e

import (
	"flag"
	"testing"

	_ "github.com/onsi/ginkgo/v2" // The ginkgo command runs a package in parallel only if it imports this.

	"github.com/handsoff-e2e/handsoff/framework"
	"github.com/handsoff-e2e/handsoff/suites"
)

var options = framework.RegisterFlags(flag.CommandLine, "examples/stamper/profile.yaml")

func TestE2E(t *testing.T) { framework.RunSuite(t, *options, suites.All()) }
