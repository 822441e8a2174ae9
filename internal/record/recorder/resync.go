package recorder

import (
	"bytes"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/record/wire"
)

// An informer treats an update with an unchanged resourceVersion as a resync. So the recorder brings one about
// by sending an object's last event once more. A client takes each event's resourceVersion for its place in the
// stream, which would move it back. A bookmark sets that right, and for a client that takes none, resume does.

// Resync asks for objects to be sent once more.
type Resync struct {
	// Watch is the Seq of a watch's request.
	Watch   int
	Objects []types.NamespacedName
	Mode    ResyncMode
}

// ResyncMode lets a Resync make the client's cache stale. A plain one ends that.
type ResyncMode int

// The modes. But for the first and the last they send nothing.
const (
	Plain ResyncMode = iota
	// Hold keeps back all later events. If it names objects, that begins after the next event of one of them.
	Hold
	// Keep sets the next event of one of the objects aside, and Replay sends that again and then does as Hold.
	Keep
	Replay
)

// Resync returns at once. Unless the watch ends first, a Delivery then names those of the objects that it had carried.
func (r *Recorder) Resync(order Resync) {
	r.mu.Lock()
	body := r.watches[order.Watch]
	r.mu.Unlock()
	if body == nil {
		return
	}
	if body.frames == nil {
		r.config.Sink.Deliver(ledger.Delivery{Request: order.Watch, Resync: true})
		return
	}
	go func() {
		select {
		case body.resyncs <- order:
		case <-body.closed:
		}
	}()
}

// stream names the watches that carry the same events in the same encoding.
type stream struct{ path, labels, fields, accept string }

// resume gives a new watch what the last one of its stream had carried, if it goes on where that left off.
// One that starts from a resent object is moved up to there, or it would be sent old versions.
func (r *Recorder) resume(request *http.Request, entry *ledger.Request) *carried {
	query := request.URL.Query()
	next := &carried{
		stream:         stream{request.URL.Path, entry.LabelSelector, entry.FieldSelector, request.Header.Get("Accept")},
		takesBookmarks: isSet(query.Get("allowWatchBookmarks")),
		frames:         map[types.NamespacedName]keptFrame{},
	}
	r.mu.Lock()
	last := r.streams[next.stream]
	r.mu.Unlock()
	if last == nil || entry.From == 0 {
		return next
	}

	last.mu.Lock()
	defer last.mu.Unlock()
	if entry.From == last.rewound.to {
		entry.From, next.rewound = last.rewound.from, last.rewound
		query.Set("resourceVersion", strconv.FormatUint(entry.From, 10))
		request.URL.RawQuery = query.Encode()
	}
	if entry.From == last.position && !isSet(query.Get("sendInitialEvents")) {
		next.position, next.frames, next.unmarked = last.position, maps.Clone(last.frames), slices.Clone(last.unmarked)
	}
	return next
}

func isSet(parameter string) bool {
	set, _ := strconv.ParseBool(parameter)
	return set
}

// unmarkedKept bounds the memory for objects with no token. They are a cluster's own, or a control with a fixed name and its children.
const unmarkedKept = 128

// carried is the last event of each of the run's objects in a stream.
type carried struct {
	stream         stream
	takesBookmarks bool

	mu     sync.Mutex
	frames map[types.NamespacedName]keptFrame
	// unmarked lists those with no token, the latest to change last.
	unmarked []types.NamespacedName
	// position is the resourceVersion of the API server's last event.
	position uint64
	// rewound is where the last resync left the client, and where it had been.
	rewound struct{ to, from uint64 }
}

type keptFrame struct {
	bytes []byte
	item  ledger.Item
}

// note takes an event that the client has been sent.
func (c *carried) note(eventType watch.EventType, message wire.Message, frame []byte, tokenPrefix string) {
	if len(message.Objects) != 1 {
		return
	}
	object := message.Objects[0]
	name := types.NamespacedName{Namespace: object.Namespace, Name: object.Name}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.position = kube.Revision(object.ResourceVersion)
	c.unmarked = slices.DeleteFunc(c.unmarked, func(other types.NamespacedName) bool { return other == name })
	if eventType != watch.Added && eventType != watch.Modified {
		delete(c.frames, name)
		return
	}
	c.frames[name] = keptFrame{frame, ledger.Item{Namespace: name.Namespace, Name: name.Name, ResourceVersion: c.position}}
	if !bytes.Contains(frame, []byte(tokenPrefix)) {
		c.unmarked = append(c.unmarked, name)
	}
	if len(c.unmarked) > unmarkedKept {
		delete(c.frames, c.unmarked[0])
		c.unmarked = c.unmarked[1:]
	}
}

// again returns the events of a resync, and the objects in them.
func (c *carried) again(names []types.NamespacedName, codec *wire.Frames) (events []byte, items []ledger.Item) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var last keptFrame
	for _, name := range names {
		if frame, kept := c.frames[name]; kept {
			events, items, last = append(events, codec.AsModified(frame.bytes)...), append(items, frame.item), frame
		}
	}
	if len(items) == 0 {
		return nil, nil
	}
	c.rewound.to, c.rewound.from = last.item.ResourceVersion, c.position
	if c.takesBookmarks {
		events = append(events, codec.Bookmark(last.bytes, strconv.FormatUint(c.position, 10))...)
	}
	return events, items
}
