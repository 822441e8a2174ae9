package framework

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework/internal/session"
)

func (c Check) specText() string { return c.ID + ": " + c.Says }

func (s *suite) declareSpec(check Check) {
	family, _, _ := strings.Cut(check.ID, "/")
	ginkgo.It(check.specText(), ginkgo.Label(family), func(ctx ginkgo.SpecContext) {
		skipReason, err := s.client.Begin(ctx, check.ID)
		ending := session.Ending{Check: check.ID, Crash: "the spec " + check.ID + " panicked"}
		defer func() {
			if ctx.Err() != nil {
				ending.Crash = "the run was interrupted"
			}
			_ = s.client.End(context.WithoutCancel(ctx), ending) // A conductor that has gone has made its report.
		}()

		stages, planErr := s.client.Plan(ctx, check.plan())
		failure, own, runErr := perform(ctx, s.client, stages, check.Run)
		if ending.Crash = ""; own {
			ending.Failure = failure
		}
		switch err := cmp.Or(err, planErr, runErr); {
		case failure != "":
			ginkgo.Fail(failure)
		case err != nil:
			ginkgo.Fail("error: " + err.Error())
		case len(stages) == 0:
			ginkgo.Skip(cmp.Or(skipReason, "there is nothing to act with"))
		}
	})
}

// perform calls act for every stage, also after one has failed, so that the ledger gets all the
// findings. It returns the first failure, and whether that is one that the ledger does not show.
func perform(ctx context.Context, client *session.Client, stages []session.StageID, act func(context.Context, *Stage)) (failure string, own bool, err error) {
	for _, id := range stages {
		stage := &Stage{client: client, id: id}
		failed := gomega.InterceptGomegaFailure(func() { act(ctx, stage) })
		stage.do(ctx, session.Leave, Objects{})
		if failed != nil && failure == "" {
			failure, own = failed.Error(), !stage.objected
		}
		err = errors.Join(err, stage.err)
	}
	return failure, own, err
}
