// Command panicking is handsoff with one more check, whose process dies.
package main

import (
	"context"
	"os"

	"github.com/handsoff-e2e/handsoff/framework"
	"github.com/handsoff-e2e/handsoff/framework/cli"
	"github.com/handsoff-e2e/handsoff/suites"
)

var panics = framework.Check{
	ID:    "test/panics",
	Says:  "a goroutine of its spec panics, once there are findings",
	Needs: framework.NeedsDecoys,
	Run: func(ctx context.Context, s *framework.Stage) {
		s.CreateDecoys(ctx)
		s.Settle(ctx)
		go panic("out of Ginkgo's reach")
		<-ctx.Done()
	},
}

func main() { os.Exit(cli.Main(append(suites.All(), panics))) }
