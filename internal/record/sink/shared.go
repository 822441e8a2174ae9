package sink

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/cluster/inventory"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/record/token"
	"github.com/handsoff-e2e/handsoff/internal/record/wire"
)

// On a shared cluster no write is stored to an object that the run did not make. An operator would retry a refusal, so
// it is not shown the objects that it would rightly work on, and a write that is no finding becomes a dry run.

// Hide chooses the cluster's own objects that pass a filter, and their children.
func (s *Sink) Hide(objects []recorder.Listed) (indexes []int) {
	ctx, cancel := context.WithTimeout(context.Background(), bookkeepingTimeout)
	defer cancel()
	var hidden []ledger.Ref
	watched := s.TrackIfWatched(ctx, objects[0].Object.GroupResource())
	for _, each := range objects {
		if s.madeByRun(each.Object) {
			continue
		}
		if watched {
			s.Reaches(ctx, each.Object.GroupResource(), each.ResourceVersion)
			s.awaitCreator(ctx, each.Object)
		}
		s.TrackOwners(each.Object, each.OwnerReferences)
		lineage := ledger.Lineage{Owners: token.Owners(each.OwnerReferences)}
		if history.Read(s.Journal, func(h *history.History) bool { return h.OfForeignMatch(h.Object(each.Object), lineage) }) {
			indexes, hidden = append(indexes, each.Index), append(hidden, each.Object)
		}
	}
	if len(hidden) > 0 {
		s.noteOnce("%s was not shown the cluster's own objects that pass the filter, nor their children, such as %s", hidden[0])
	}
	return indexes
}

// guard returns how a write is to be passed on, or why it is not.
func (s *Sink) guard(ctx context.Context, request ledger.Request, target inventory.Target) (rewrite recorder.Rewrite, refusal string) {
	rewrite, refused := s.spare(ctx, request, target)
	if refused {
		return rewrite, "handsoff keeps this write from an object that the run did not make"
	}
	var err error
	if rewrite.Body, err = s.confine(ctx, request); err != nil {
		return rewrite, "handsoff cannot keep this from admitting other people's requests: " + err.Error()
	}
	return rewrite, ""
}

// spare decides on the object as it is now. An older version could excuse a bad write, or make a finding of a good one.
func (s *Sink) spare(ctx context.Context, request ledger.Request, target inventory.Target) (rewrite recorder.Rewrite, refused bool) {
	if s.madeByRun(request.Object) {
		return rewrite, false
	}
	if target.Name != "" {
		s.CatchUp(ctx, target.Resource, request.Object)
	}
	s.awaitCreator(ctx, request.Object)
	var foreign []ledger.Ref
	refused = history.Read(s.Journal, func(h *history.History) bool {
		foreign = h.ForeignTargets(request)
		// A leak must stay a write, for the rules to see it.
		return s.Endangers(h, request) || len(foreign) > 0 && (request.Marker != "" || !hasDryRun(h, request))
	})
	switch {
	case refused:
		s.noteOnce("the recorder refused writes by %s to objects that the run did not make, such as %s", request.Object)
	case len(foreign) == 0:
	case request.Verb == "deletecollection":
		for _, ref := range foreign {
			rewrite.Except = append(rewrite.Except, ref.Name)
		}
		s.noteOnce("the recorder kept deletecollections by %s from the cluster's own objects, such as %s", foreign[0])
	default:
		rewrite.DryRun = true
		s.noteOnce("the recorder made dry runs of writes by %s for the cluster's own objects, such as %s", foreign[0])
	}
	return rewrite, refused
}

// dryRunSubresources are Kubernetes' own that store something. A proxy, an exec or an extension's would ignore the option, and act.
var dryRunSubresources = []string{"", "status", "scale", "eviction", "binding", "ephemeralcontainers", "resize", "approval", "finalize"}

// hasDryRun is false too for a resource that cannot be listed, which may be an action rather than storage.
func hasDryRun(h *history.History, request ledger.Request) bool {
	return h.Resource(request.Object.GroupResource()).Kind != "" && slices.Contains(dryRunSubresources, request.Subresource)
}

// awaitCreator is needed since a watch can show the operator its own creation before the answer does.
func (s *Sink) awaitCreator(ctx context.Context, ref ledger.Ref) {
	unnamed := ref
	unnamed.Name = ""
	s.Journal.Await(ctx, func(h *history.History, _ time.Duration) string {
		creating := func(w *history.Write) bool { return w.InFlight() && w.MayCreate() }
		object := h.Object(ref)
		if object.Exists() && slices.ContainsFunc(slices.Concat(object.Writes, h.Object(unnamed).Writes), creating) {
			return "a creation is in flight"
		}
		return ""
	})
}

// confine returns the body of a write whose webhooks or policy would get other people's requests, and nil for any other.
func (s *Sink) confine(ctx context.Context, request ledger.Request) ([]byte, error) {
	sets := request.MayCreate() || request.Verb == "patch" && request.Subresource == ""
	if !sets || !wire.ActsOnAdmission(request.Object) {
		return nil, nil
	}
	condition, err := s.RunCondition(ctx)
	if err != nil {
		return nil, err
	}
	return wire.Confine(append([]byte(request.Body), request.Binary...), request.Verb == "patch", condition)
}

// noteOnce takes a format for the operator's name and an object.
func (s *Sink) noteOnce(format string, example ledger.Ref) {
	if _, noted := s.noted.LoadOrStore(format, true); !noted {
		kind := history.Read(s.Journal, func(h *history.History) string { return h.Kind(example) })
		s.Journal.Remark("", ledger.Note, fmt.Sprintf(format, s.Operator, kind+" "+example.Path()))
	}
}
