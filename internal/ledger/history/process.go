package history

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

// Process is one life of an operator, from a start to the next.
type Process struct {
	Started  Moment
	Requests int
	Views    []*View

	delivered map[ledger.Ref]Receipt
}

// Receipt is the newest version of an object that a process was sent.
type Receipt struct {
	Moment
	ResourceVersion uint64
	View            *View
}

// View is a list or a watch.
type View struct {
	Moment
	ledger.Request
	// Status is 0 until the API server has answered.
	Status int
	Closed bool
	// Reached is the newest resourceVersion that it has carried.
	Reached uint64
	// Bytes is the length of a list's answer.
	Bytes int
	// Resyncs has the objects that a watch carried once more, for each time that the recorder was asked to.
	Resyncs []Stamped[[]*Object]

	process *Process
}

// Open reports whether the view is a watch that is streaming.
func (v *View) Open() bool { return v.Verb == "watch" && v.Status == http.StatusOK && !v.Closed }

// ResyncAfter returns the objects of the watch's first resync after an entry, and whether there was one.
func (v *View) ResyncAfter(seq int) ([]*Object, bool) {
	resync, found := lists.Find(v.Resyncs, func(resync Stamped[[]*Object]) bool { return resync.Seq > seq })
	return resync.Entry, found
}

// Process returns an operator's latest process. Before its first start that is an empty one.
func (h *History) Process(operator string) *Process { return cmp.Or(h.running[operator], &Process{}) }

// Views returns the lists and watches of all processes of the operator under test, in order.
func (h *History) Views() []*View {
	views := slices.SortedFunc(maps.Values(h.views), func(a, b *View) int { return a.Seq - b.Seq })
	return slices.DeleteFunc(views, func(view *View) bool { return view.Operator != h.Operator })
}

// LongestWatched is the longest time for which one process of the operator under test ran. A timer with a longer period never fired.
func (h *History) LongestWatched() (longest time.Duration) {
	end := h.Last.At
	if judged, reached := h.Phase(ledger.PhaseJudge); reached {
		end = judged.At
	}
	for _, process := range slices.Backward(h.Processes) {
		if process.Entry.Operator != h.Operator {
			continue
		}
		if process.Entry.Event == ledger.Started {
			longest = max(longest, end-process.At)
		}
		end = min(end, process.At)
	}
	return longest
}

func (h *History) ensureProcess(operator string) *Process {
	if h.running[operator] == nil {
		h.running[operator] = &Process{delivered: map[ledger.Ref]Receipt{}}
	}
	return h.running[operator]
}

// Receipt returns what the process was last sent of an object, or a zero Receipt.
func (p *Process) Receipt(object *Object) Receipt { return p.delivered[object.Ref] }

func (h *History) addProcess(entry ledger.Process) {
	h.Processes = append(h.Processes, Stamped[ledger.Process]{h.Last, entry})
	if entry.Event == ledger.Started {
		delete(h.running, entry.Operator)
		h.ensureProcess(entry.Operator).Started = h.Last
		h.OpenRound().Starts = true
	}
}

func (h *History) addView(request ledger.Request) {
	if request.Verb == "list" || request.Verb == "watch" {
		process := h.ensureProcess(request.Operator)
		view := &View{Moment: h.Last, Request: request, process: process}
		h.views[view.Seq], process.Views = view, append(process.Views, view)
	}
}

func (h *History) addDelivery(delivery ledger.Delivery) {
	view := h.views[delivery.Request]
	if view == nil {
		return
	}
	view.Closed, view.Reached = delivery.Closed, max(view.Reached, delivery.ResourceVersion)
	view.Bytes += delivery.Bytes
	var objects []*Object
	for _, item := range delivery.Objects {
		ref := view.Object
		ref.Namespace, ref.Name = item.Namespace, item.Name
		object := h.ensureObject(ref)
		if view.process.delivered[object.Ref].ResourceVersion < item.ResourceVersion {
			view.process.delivered[object.Ref] = Receipt{h.Last, item.ResourceVersion, view}
		}
		if h.Cluster.Shared && view.Operator == h.Operator && object.Part == "" && len(object.Related) == 0 {
			h.ForeignDeliveries = append(h.ForeignDeliveries, Stamped[Delivered]{h.Last, Delivered{object, item.ResourceVersion}})
		}
		view.Reached, objects = max(view.Reached, item.ResourceVersion), append(objects, object)
	}
	if delivery.Resync {
		view.Resyncs = append(view.Resyncs, Stamped[[]*Object]{h.Last, objects})
	}
}
