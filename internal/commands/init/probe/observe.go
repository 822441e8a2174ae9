package probe

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/handsoff-e2e/handsoff/internal/judge/evidence"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

// Nothing marks an operator's last watch or last write, so a pause has to. A miss makes a poorer proposal, and no verdict.
const (
	shortestPause, longestPause = 2 * time.Second, 5 * time.Second
	// patience bounds the wait for an operator that never pauses, or is never sent a sample.
	patience = 20 * time.Second
)

// machinery is what frameworks watch for their own sake.
var machinery = []string{
	"events", "events.events.k8s.io", "leases.coordination.k8s.io",
	"customresourcedefinitions.apiextensions.k8s.io", "apiservices.apiregistration.k8s.io",
}

func (r *running) observe(ctx context.Context) (Result, error) {
	started := r.journal.Now()
	r.await(ctx, r.probe.Timeout, func(h *history.History, _ time.Duration) bool { return len(viewsOf(h)) > 0 })
	// An operator or a machine that was slow to start gets longer.
	pause := min(max(2*(r.journal.Now()-started), shortestPause), longestPause)
	r.await(ctx, patience, func(h *history.History, now time.Duration) bool {
		return !slices.ContainsFunc(slices.Collect(maps.Values(viewsOf(h))), func(views []history.View) bool { return now-views[0].At < pause })
	})
	// What it asks for from here on is read for a sample's sake, and is no subject of its own.
	views := history.Read(r.journal, viewsOf)
	if len(views) == 0 || history.Read(r.journal, evidence.Broken) != "" {
		return Result{}, r.silence()
	}

	var kinds []probedKind
	var samples []*storedSample
	byName := func(a, b schema.GroupResource) int { return strings.Compare(a.String(), b.String()) }
	for _, resource := range slices.SortedFunc(maps.Keys(views), byName) {
		r.probe.Progress("watches  " + resource.String())
		made, err := r.probeKind(ctx, resource, views[resource])
		if err != nil {
			return Result{}, err
		}
		kinds, samples = append(kinds, made), append(samples, made.samples...)
	}
	r.await(ctx, patience, func(h *history.History, now time.Duration) bool {
		return !slices.ContainsFunc(samples, func(p *storedSample) bool { return p.isPending(h, now, pause) })
	})

	return history.Read(r.journal, func(h *history.History) (result Result) {
		for _, each := range kinds {
			result.Watched = append(result.Watched, each.conclude(h, samples))
		}
		result.Notes = refusals(h)
		if evidence.Broken(h) != "" {
			result.Notes = append(result.Notes, "given the samples, "+evidence.Broken(h))
		}
		return result
	}), nil
}

// await does not wait for an operator that is gone.
func (r *running) await(ctx context.Context, timeout time.Duration, holds func(*history.History, time.Duration) bool) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	r.journal.Await(ctx, func(h *history.History, now time.Duration) string {
		if evidence.Broken(h) != "" || holds(h, now) {
			return ""
		}
		return "not yet"
	})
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
