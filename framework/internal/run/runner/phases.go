package runner

import (
	"context"
	"errors"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/fixture"
	"github.com/handsoff-e2e/handsoff/framework/internal/run/session"
)

func (r *run) start() error {
	if err := r.recording(); err != nil {
		return err
	}
	var names []string
	for _, each := range r.actors {
		names = append(names, each.Name)
	}
	r.enter(ledger.PhaseStart, strings.Join(names, ", "))
	go r.followAudit()
	if marker := r.maker.Marker; marker != nil {
		r.host.Logs.Open(r.actors[0].Name).Search(marker.Find, func(line int, encoding string) {
			r.journal.Record(ledger.Entry{Leak: &ledger.Leak{Line: line, Marker: encoding}})
		})
	}
	if err := each(r.actors, func(a *actor) error {
		return r.abortOn(blame(ledger.OperatorDeployed, a.launcher.Start(r.ctx, a.recorder.Endpoint())))
	}); err != nil {
		return err
	}
	if err := r.proveAlive("at its start"); err != nil {
		return err
	}
	if err := r.meetWebhooks(); err != nil {
		return err
	}
	r.endDeployment()
	r.enter(ledger.PhaseAct, "running the checks")
	close(r.started)
	return nil
}

// meetWebhooks shows that the mutating webhooks answer, and drops the decoys and edits that admission now refuses.
func (r *run) meetWebhooks() error {
	webhooks := func(resource schema.GroupResource) []string {
		return history.Read(r.journal, func(h *history.History) []string { return evidence.Webhooks(h, resource) })
	}
	mutating := webhooks(evidence.Mutating)
	if r.hopeless() || len(mutating)+len(webhooks(evidence.Validating)) == 0 {
		return nil
	}
	return each(r.kits, func(kit *fixture.Kit) error {
		if len(mutating) > 0 {
			missing, err := kit.ProbeWebhooks(r.ctx, mutating, r.profile.Policy.Pace(kit.Index).Timeout)
			if err != nil {
				return err
			} else if missing != "" {
				r.journal.Remark("", ledger.Missing, missing)
			}
		}
		return kit.Revet(r.ctx)
	})
}

// proveAlive gathers the evidence on every watch, for the run as a whole.
func (r *run) proveAlive(when string) error {
	var group errgroup.Group
	for watch, kit := range r.kits {
		group.Go(func() error {
			s := &stage{run: r, id: session.StageID{Watch: watch}, kit: kit, everyExcluded: true, when: when}
			if err := s.takeTurn(); err != nil {
				return err
			}
			defer s.leave()
			return s.settle()
		})
	}
	return group.Wait()
}

// conclude stops the operators, and sees to it that the ledger is complete.
func (r *run) conclude() error {
	if err := each(r.actors, func(a *actor) error { return a.launcher.Stop(0) }); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(r.ctx, r.profile.Policy.Pace(policy.NoWatch).Timeout)
	defer cancel()
	for _, each := range r.actors {
		each.recorder.Flush(ctx)
	}
	missing := r.journal.Await(ctx, func(h *history.History, _ time.Duration) string {
		if len(h.Gaps) > 0 {
			return ""
		}
		return evidence.Recorded(h, h.Last.Seq)
	})
	if err := r.readAudit(); err != nil || r.ctx.Err() != nil {
		return errors.Join(err, context.Cause(r.ctx))
	}
	if missing != "" {
		r.journal.Remark("", ledger.Missing, missing)
	}
	if r.hasOwnRoles() {
		if err := r.maker.RecordGrants(r.ctx, r.users); err != nil {
			return err
		}
	}
	r.journal.Record(ledger.Entry{Phase: &ledger.Phase{Name: ledger.PhaseJudge}})
	return nil
}

// hasOwnRoles is false for a command that runs as cluster-admin.
func (r *run) hasOwnRoles() bool {
	return r.profile.Operator.InCluster() || len(r.profile.Operator.RBAC) > 0
}

func (r *run) broken() bool { return history.Read(r.journal, evidence.Broken) != "" }
