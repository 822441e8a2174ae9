package conductor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/framework/internal/evidence"
	"github.com/handsoff-e2e/handsoff/framework/internal/fixture"
	"github.com/handsoff-e2e/handsoff/framework/internal/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/policy"
	"github.com/handsoff-e2e/handsoff/framework/internal/session"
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
	if r.broken() || r.pace.gaveUpOnRun.Load() || len(mutating)+len(webhooks(evidence.Validating)) == 0 {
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

// idle is the first window. The specs have just shown the evidence that it starts from.
func (r *run) idle() error {
	if r.broken() {
		return nil
	}
	window := r.window()
	r.enter(ledger.PhaseIdle, fmt.Sprintf("watching for late writes for %s", window.Round(100*time.Millisecond)))
	return r.watchFor(window, "after the idle window")
}

func (r *run) restart() error {
	if r.broken() || r.pace.gaveUpOnRun.Load() {
		return nil
	}
	operator := r.actors[0]
	r.enter(ledger.PhaseRestart, operator.Name+", then watching again")
	if err := operator.launcher.Stop(stopGrace); err != nil {
		return err
	}
	if err := r.maker.ReleaseLeases(r.ctx); err != nil {
		return err
	}
	if err := operator.launcher.Start(r.ctx, operator.recorder.Endpoint()); err != nil {
		return err
	}
	if err := r.proveAlive("after its restart"); err != nil {
		return err
	}
	return r.watchFor(r.window(), "at the end")
}

// watchFor lets a window pass, and then shows that the operator did not sleep through it.
func (r *run) watchFor(window time.Duration, when string) error {
	ctx, cancel := context.WithTimeout(r.ctx, window)
	defer cancel()
	r.journal.Await(ctx, func(h *history.History, _ time.Duration) string {
		if evidence.Broken(h) != "" {
			return ""
		}
		return "the window is still open"
	})
	if r.pace.gaveUpOnRun.Load() {
		return nil
	}
	return r.proveAlive(when)
}

// window is limits.window, or longer for an operator that cannot yet have worked through what it was sent.
func (r *run) window() time.Duration {
	var window, timeout time.Duration
	for watch := range r.kits {
		pace := r.profile.Policy.Pace(watch)
		window, timeout = max(window, pace.Window), max(timeout, pace.Timeout)
	}
	backlog := history.Read(r.journal, func(h *history.History) time.Duration {
		process := h.Process(h.Operator)
		if len(process.Views) == 0 {
			return 0
		}
		return process.Views[0].At + r.pace.backlog(h) - r.journal.Now()
	})
	return max(window, min(backlog, timeout))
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
	r.journal.Record(ledger.Entry{Phase: &ledger.Phase{Name: ledger.PhaseJudge}})
	return nil
}

func (r *run) broken() bool { return history.Read(r.journal, evidence.Broken) != "" }
