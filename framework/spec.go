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

func (c Check) label() ginkgo.Labels {
	family, _, _ := strings.Cut(c.ID, "/")
	return ginkgo.Label(family)
}

func (s *suite) declareSpec(check Check) {
	ginkgo.It(check.specText(), check.label(), func(ctx ginkgo.SpecContext) {
		switch failure, skipReason, err := check.act(ctx, s.client); {
		case failure != "":
			ginkgo.Fail(failure)
		case err != nil:
			ginkgo.Fail("error: " + err.Error())
		case skipReason != "":
			ginkgo.Skip(skipReason)
		}
	})
}

// act runs the check on each of its stages, and tells the conductor how that ended.
func (c Check) act(ctx context.Context, client *session.Client) (failure, skipReason string, err error) {
	reason, err := client.Begin(ctx, c.ID)
	ending := session.Ending{Check: c.ID, Crash: "the spec " + c.ID + " panicked"}
	defer func() {
		if ctx.Err() != nil {
			ending.Crash = "the run was interrupted"
		}
		_ = client.End(context.WithoutCancel(ctx), ending) // A conductor that has gone has made its report.
	}()

	stages, planErr := client.Plan(ctx, c.plan())
	failure, own, runErr := perform(ctx, client, stages, c.Run)
	if ending.Crash = ""; own {
		ending.Failure = failure
	}
	if len(stages) == 0 {
		skipReason = cmp.Or(reason, "there is nothing to act with")
	}
	return failure, skipReason, cmp.Or(err, planErr, runErr)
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
