package history

import (
	"net/http"
	"slices"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// Write is one write to one object. A deletecollection is one for each object that it hit.
type Write struct {
	Moment
	*Call
	// Bytes is the request's.
	Bytes int
	// Answered is zero while the write is in flight.
	Answered Moment

	resourceVersion uint64
}

// Call is what the writes of a loop have in common. Answered writes share one, which is most of their memory.
type Call struct {
	// Request lacks what a Write has itself, and the body.
	ledger.Request
	// Response is zero while the write is in flight. It names neither its request nor its objects.
	Response ledger.Response
	// Process is the Seq at which the writer started.
	Process int

	Target *Object
	// Part, Related and Shared are the target's at the time of the write.
	Part    ledger.Part
	Related []*Copy
	Shared  bool
	// Concerns adds to Related the copies that the request mentions.
	Concerns []*Copy

	definesTarget bool
}

func newWrite(at Moment, request ledger.Request, process int) *Write {
	w := &Write{Moment: at, Bytes: request.Bytes}
	request.Bytes, request.Body, request.Binary = 0, "", nil
	w.Call = &Call{Request: request, Process: process}
	return w
}

// InFlight reports whether the write has no answer yet.
func (w *Write) InFlight() bool { return w.Response.Status == 0 }

// Created reports whether the write brought its target into being.
func (w *Write) Created() bool { return w.Response.Status == http.StatusCreated && w.Subresource == "" }

// Deletes reports whether the write asks for its target to go.
func (w *Write) Deletes() bool { return w.Verb == "delete" || w.Verb == "deletecollection" }

// Stored returns the version that the write produced, or nil if it was refused or changed nothing.
func (w *Write) Stored() *Version {
	version := w.Target.At(w.resourceVersion)
	if version == nil || version.ResourceVersion != w.resourceVersion || w.Target.Author(version) != w {
		return nil
	}
	return version
}

// Found returns the version that the write met, or nil if there was none.
func (w *Write) Found() *Version {
	if stored := w.Stored(); stored != nil {
		return stored.Previous
	}
	if w.resourceVersion > 0 && !w.Created() {
		return w.Target.At(w.resourceVersion)
	}
	if found := w.Target.Before(max(w.Seq, w.Answered.Seq)); found != nil || len(w.Target.Versions) == 0 {
		return found
	}
	// The harness's own watch can lag behind the operator's.
	return w.Target.Versions[0]
}

// Changes lists what the write changed in an object that was there before.
func (w *Write) Changes() []ledger.Change {
	if stored := w.Stored(); stored != nil {
		return stored.Changes
	}
	return nil
}

// Observed reports whether the harness's own watch has caught up with the write.
func (h *History) Observed(w *Write) bool {
	resource := h.Resource(w.Target.GroupResource())
	return !w.InFlight() && (resource.Kind == "" || resource.Observed >= w.resourceVersion)
}

// Heartbeats returns those that are declared for a copy. With no copy, any watch's will do.
func (h *History) Heartbeats(c *Copy) (declared []policy.Heartbeat) {
	if c != nil {
		return h.Policy.Watches[c.Watch].Heartbeats
	}
	for _, watch := range h.Policy.Watches {
		declared = append(declared, watch.Heartbeats...)
	}
	return declared
}

// IsHeartbeat reports whether a write for a copy touched nothing but its declared heartbeats.
func (h *History) IsHeartbeat(w *Write, c *Copy) bool {
	declared := h.Heartbeats(c)
	if len(declared) == 0 || w.Verb == "create" || w.Deletes() || w.Created() {
		return false
	}
	return lists.All(w.Changes(), func(change ledger.Change) bool { return policy.Beats(declared, change.Path) })
}

func (h *History) addRequest(request ledger.Request) {
	process := h.ensureProcess(request.Operator)
	process.Requests++
	if !request.Write && !request.IsSession() {
		h.addView(request)
		return
	}
	w := newWrite(h.Last, request, process.Started.Seq)
	h.inFlight[w.Seq] = w
	if request.IsSession() {
		h.Sessions = append(h.Sessions, w)
		w.Target = h.ensureObject(request.Object)
		w.Part = w.Target.Part
		h.relate(w)
		return
	}
	h.Writes = append(h.Writes, w)
	h.aim(w, request.Object)
}

func (h *History) addResponse(response ledger.Response) {
	if view := h.views[response.Request]; view != nil {
		view.Status = response.Status
	}
	w := h.inFlight[response.Request]
	if w == nil {
		return
	}
	delete(h.inFlight, response.Request)
	items := response.Objects
	response.Request, response.Objects = 0, nil
	w.Response, w.Answered = response, h.Last
	if w.IsSession() {
		return
	}

	if w.Verb == "deletecollection" && !response.OK() {
		items = h.wouldHit(w.Request)
	}
	for i, item := range items {
		each := w
		if i > 0 {
			each = &Write{Moment: w.Moment, Bytes: w.Bytes, Answered: w.Answered, Call: &Call{Request: w.Request, Response: response, Process: w.Process}}
			h.Writes = append(h.Writes, each)
		}
		h.resolve(each, item)
	}
	w.shareCall()
}

// resolve gives a write the target that its answer names. A generated name is known only then.
func (h *History) resolve(w *Write, item ledger.Item) {
	ref := w.Object
	if ref.Name == "" {
		ref.Namespace, ref.Name = item.Namespace, item.Name
	}
	object := h.ensureObject(ref)
	w.resourceVersion = item.ResourceVersion
	if w.Created() {
		object.addCreation(w)
		object.lineage, object.lineageFixed = w.Lineage, false
		h.link(object)
	}
	if w.Verb == "deletecollection" {
		// What its selector names says nothing of the objects that it hit.
		w.Related, w.Shared, w.Tokens = nil, false, nil
	}
	h.aim(w, ref)
	// A version that the writer had been sent is not of its making, although the harness's own watch may show it only later.
	sent := h.Process(w.Operator).Receipt(object)
	isOld := sent.ResourceVersion == w.resourceVersion && sent.Seq < w.Seq
	if w.resourceVersion > 0 && !w.Deletes() && !isOld {
		object.claim(w)
	}
}

func (h *History) aim(w *Write, ref ledger.Ref) {
	if target := h.ensureObject(ref); w.Target != target {
		w.Target, w.Part, target.Writes = target, target.Part, append(target.Writes, w)
	}
	h.relate(w)
	w.Target.lineageFixed = w.Target.lineageFixed || !w.definesTarget
	for _, c := range slices.Concat(w.Related, h.copiesNamed(w.Mentions, w.Target.Namespace)) {
		if !slices.Contains(w.Concerns, c) {
			w.Concerns, c.Writes = append(w.Concerns, c), append(c.Writes, w)
		}
	}
}

// relate gives a write the copies that its target leads back to.
func (h *History) relate(w *Write) {
	w.definesTarget = h.defines(w)
	related, shared := h.related(w.Target, w.lineage())
	w.Related = lists.AppendNew(w.Related, related...)
	w.Shared = w.Shared || shared
}
