package probe

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/run/clock"
)

// Nothing marks an operator's last watch or last write, so a pause has to. A miss makes a poorer proposal, and no verdict.
const (
	pause = 5 * time.Second
	// stuckPause is for a sample that is not served yet, as many operators look again after ten seconds.
	stuckPause = 3 * pause
	// longestWait bounds the wait for an operator that never pauses, or is never sent a sample.
	longestWait = 45 * time.Second
	// lookEvery is also how late a timer of the operator's may fire.
	lookEvery = 250 * time.Millisecond
)

// machinery is what frameworks watch for their own sake.
var machinery = []string{
	"events", "events.events.k8s.io", "leases.coordination.k8s.io",
	"customresourcedefinitions.apiextensions.k8s.io", "apiservices.apiregistration.k8s.io",
}

func (r *running) observe(ctx context.Context) (result Result, _ error) {
	r.await(ctx, r.probe.Timeout, func(h *history.History, _ time.Duration) bool { return len(viewsOf(h)) > 0 })
	r.await(ctx, longestWait, func(h *history.History, now time.Duration) bool {
		return !slices.ContainsFunc(slices.Collect(maps.Values(viewsOf(h))), func(views []history.View) bool { return now-views[0].At < pause })
	})
	// What it asks for from here on is read for a sample's sake, and is no subject of its own.
	views := history.Read(r.journal, viewsOf)
	if len(views) == 0 || history.Read(r.journal, evidence.Broken) != "" {
		return result, r.silence()
	}

	var kinds []*probedKind
	byName := func(a, b schema.GroupResource) int { return strings.Compare(a.String(), b.String()) }
	for _, resource := range slices.SortedFunc(maps.Keys(views), byName) {
		kind, err := r.kindOf(resource, views[resource])
		if err != nil {
			return result, err
		}
		kinds = append(kinds, kind)
	}
	if err := r.trySamples(ctx, kinds); err != nil {
		return result, err
	}
	for _, kind := range kinds {
		if result.Watched = append(result.Watched, kind.Watched); kind.Writes > 0 {
			r.probe.Progress(fmt.Sprintf("samples  %s drew %s", kind.Kind.Kind, english.Plural(kind.Writes, "write", "")))
		}
	}
	result.Notes = history.Read(r.journal, refusals)
	if broken := history.Read(r.journal, evidence.Broken); broken != "" {
		result.Notes = append(result.Notes, "given the samples, "+broken)
	}
	return result, nil
}

// trySamples gives each kind its first candidate, and its next for as long as none is served.
func (r *running) trySamples(ctx context.Context, all []*probedKind) error {
	open := slices.Clone(all)
	for candidate := 0; len(open) > 0 && history.Read(r.journal, evidence.Broken) == ""; candidate++ {
		r.probe.Progress("samples  trying " + english.Plural(len(open), "kind", ""))
		for _, kind := range open {
			if err := r.offer(ctx, kind, candidate, all); err != nil {
				return err
			}
		}
		r.await(ctx, longestWait, func(h *history.History, now time.Duration) bool {
			return !slices.ContainsFunc(open, func(kind *probedKind) bool { return r.isBusyWith(h, kind, now) })
		})
		anyIsServed := history.Read(r.journal, func(h *history.History) bool {
			for _, kind := range all {
				r.conclude(h, kind, all)
			}
			return slices.ContainsFunc(all, func(kind *probedKind) bool { return kind.Progress >= Unreachable })
		})
		open = slices.DeleteFunc(open, func(kind *probedKind) bool {
			// Beside a kind that it serves, one that it ignores is most likely only read.
			return kind.Progress >= Unreachable || kind.Progress == Ignored && anyIsServed || candidate+1 == len(kind.candidates)
		})
	}
	return nil
}

func (r *running) isBusyWith(h *history.History, kind *probedKind, now time.Duration) bool {
	return slices.ContainsFunc(kind.samples, func(sample *storedSample) bool {
		at, isPending := sample.lastChange(h)
		if isPending || now-at < pause {
			return true
		}
		outcome := r.outcomeOf(h, sample)
		return now-at < stuckPause && (outcome.Progress == Stuck || outcome.Ready != "")
	})
}

// await lets the operator's time pass, by jumps where it can. It does not wait for an operator that is gone.
func (r *running) await(ctx context.Context, timeout time.Duration, holds func(*history.History, time.Duration) bool) {
	for began := r.journal.Now(); ctx.Err() == nil; {
		now, seq := r.journal.Now(), r.journal.Seq()
		isOver := func(h *history.History) bool { return evidence.Broken(h) != "" || holds(h, now) }
		if now > began+timeout || history.Read(r.journal, isOver) {
			return
		}
		r.env.Clock.Pass(clock.Span{Early: now + lookEvery, Until: now + time.Second, IsCurrent: func() bool { return r.journal.Seq() == seq }})
	}
}

// viewsOf returns the watches that were granted. Lists count only for an operator that has none, and so polls.
func viewsOf(h *history.History) map[schema.GroupResource][]history.View {
	byVerb := map[string]map[schema.GroupResource][]history.View{"watch": {}, "list": {}}
	for _, view := range h.Process(h.Operator).Views {
		resource := view.Object.GroupResource()
		if view.Status == http.StatusOK && !slices.ContainsFunc(machinery, view.Object.Is) {
			byVerb[view.Verb][resource] = append(byVerb[view.Verb][resource], *view)
		}
	}
	if len(byVerb["watch"]) > 0 {
		return byVerb["watch"]
	}
	return byVerb["list"]
}

// refusals lists the requests that its roles forbid, or that name no resource.
func refusals(h *history.History) (notes []string) {
	add := func(request ledger.Request, status int) {
		resource := strings.TrimSuffix(request.Object.GroupResource().String()+"/"+request.Subresource, "/")
		if status == http.StatusForbidden {
			notes = append(notes, fmt.Sprintf("the API server forbids %s to %s %s", h.Operator, request.Verb, resource))
		} else if status == http.StatusNotFound && !request.Write {
			notes = append(notes, fmt.Sprintf("%s asks for %s, and no CRD defines that", h.Operator, resource))
		}
	}
	for _, view := range h.Process(h.Operator).Views {
		add(view.Request, view.Status)
	}
	for _, write := range h.Writes {
		add(write.Request, write.Response.Status)
	}
	slices.Sort(notes)
	return slices.Compact(notes)
}

func (r *running) silence() error {
	cause := history.Read(r.journal, evidence.Broken)
	if cause == "" {
		cause = fmt.Sprintf("%s watched nothing in %s", r.probe.Profile.Operator.Name, r.probe.Timeout)
		if history.Read(r.journal, func(h *history.History) int { return h.Process(h.Operator).Requests }) == 0 {
			cause += ", and sent no request to the server in $KUBECONFIG"
		}
		if tail := r.env.Host.Logs.Open(r.probe.Profile.Operator.Name).Tail(); tail != "" {
			cause += "; its log ends:\n" + tail
		}
	}
	return silenceError(strings.Join(append(history.Read(r.journal, refusals), cause), "\n"))
}

type silenceError string

func (e silenceError) Error() string { return string(e) }
func (silenceError) Unwrap() error   { return ErrSilent }
