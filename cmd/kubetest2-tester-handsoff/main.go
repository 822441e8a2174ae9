// Command kubetest2-tester-handsoff runs the conformance checks on the cluster of a kubetest2 deployer.
package main

import (
	"os"

	"github.com/handsoff-e2e/handsoff/framework/cli"
)

func main() { os.Exit(cli.TesterMain()) }
