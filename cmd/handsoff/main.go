// Command handsoff runs the conformance checks against an operator.
package main

import (
	"os"

	"github.com/handsoff-e2e/handsoff/framework/cli"
)

func main() { os.Exit(cli.Main()) }
