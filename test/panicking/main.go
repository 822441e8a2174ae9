// Command panicking is a suite with one check of its own, whose process dies.
package main

import (
	"context"
	"flag"
	"os"

	"github.com/handsoff-e2e/handsoff/framework"
)

var panics = framework.Check{
	ID:   "test/panics",
	Says: "a goroutine of its spec panics, once there are findings",
	Run: func(ctx context.Context, s *framework.Stage) {
		s.CreateDecoys(ctx)
		s.Settle(ctx)
		go panic("out of Ginkgo's reach")
		<-ctx.Done()
	},
}

type exitOnFailure struct{}

func (exitOnFailure) Name() string { return "panicking" }
func (exitOnFailure) Fail()        { os.Exit(1) }

func main() {
	options := framework.RegisterFlags(flag.CommandLine, "")
	flag.Parse()
	framework.RunSuite(exitOnFailure{}, *options, []framework.Check{panics})
}
