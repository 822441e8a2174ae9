package runner

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/base/concurrently"
	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// disturb holds back an operator's first mutating webhook until the cluster's own defaults are known.
func (r *run) disturb(request ledger.Request) (recorder.Fault, error) {
	if !request.Write || request.Object.GroupResource() != evidence.Mutating {
		return r.engine.Disturb(request)
	}
	err := r.env.Factory.NoteDefaults(r.ctx)
	if err != nil {
		r.abort(err)
	}
	return recorder.Fault{}, err
}

// meetWebhooks shows that the mutating webhooks answer, and drops the decoys and edits that admission now refuses.
func (r *run) meetWebhooks(watches []*fixture.Watch) (err error) {
	webhooks := func(resource schema.GroupResource) []string {
		return history.Read(r.journal, func(h *history.History) []string { return evidence.Webhooks(h, resource) })
	}
	mutating := webhooks(evidence.Mutating)
	if len(watches) == 0 || r.env.Broken() || len(mutating)+len(webhooks(evidence.Validating)) == 0 {
		return nil
	}
	err = concurrently.Each(watches, func(watch *fixture.Watch) error {
		if len(mutating) > 0 {
			missing, err := watch.ProbeWebhooks(r.ctx, mutating, r.profile.Policy.Pace(watch.Index).Timeout)
			if err != nil {
				return err
			}
			if missing != "" {
				r.journal.Remark("", ledger.Missing, missing)
			}
		}
		return watch.Revet(r.ctx)
	})
	if err != nil {
		return err
	}
	if r.failedOpen, err = r.env.Factory.FailedOpen(r.ctx); err != nil {
		return err
	}
	return r.env.Factory.AdmitBystanders(r.ctx)
}

// requireAdmission is for the end of the checks' steps. A webhook that was passed over has left decoys alone for no merit of its own.
func (r *run) requireAdmission() error {
	now, err := r.env.Factory.FailedOpen(r.ctx)
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if missed := now[name] - r.failedOpen[name]; missed > 0 {
			r.journal.Remark("", ledger.Missing, fmt.Sprintf(
				"the mutating webhook %s did not answer %s, so what it would do to a decoy is unknown", name, english.Plural(missed, "request", "")))
		}
	}
	return err
}
