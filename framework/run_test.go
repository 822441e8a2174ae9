package framework

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/run/session"
)

func TestChecksThatCannotBeToldApartAreRefused(t *testing.T) {
	run := func(context.Context, *Stage) {}
	for want, checks := range map[string][]Check{
		`"mine" needs an ID like myfamily/name`: {{ID: "mine", Run: run}},
		`"handsoff/run" needs an ID`:            {{ID: "handsoff/run", Run: run}},
		"mine/a has no Run":                     {{ID: "mine/a"}},
		"two checks are called mine/a":          {{ID: "mine/a", Run: run}, {ID: "mine/a", Run: run}},
	} {
		NewWithT(t).Expect(selectChecks(&session.Config{}, checks, "")).To(MatchError(ContainSubstring(want)))
	}
}
