package recorder

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/record/wire"
)

// hidden returns the indexes of the objects that the Sink keeps from the operator, in order.
func (r *Recorder) hidden(resource ledger.Ref, objects []metav1.ObjectMeta) []int {
	var asked []Listed
	for i, object := range objects {
		ref := resource
		ref.Namespace, ref.Name = object.Namespace, object.Name
		// What has a token is the run's own, and is not held up. A bookmark has no name.
		if object.Name != "" && !strings.Contains(ref.Path(), r.config.Tokens.Prefix()) {
			asked = append(asked, Listed{Index: i, Object: ref, ResourceVersion: object.ResourceVersion, OwnerReferences: object.OwnerReferences})
		}
	}
	if len(asked) == 0 {
		return nil
	}
	return r.config.Sink.Hide(asked)
}

// hideInList takes the hidden objects out of the answer to a list.
func (r *Recorder) hideInList(resource ledger.Ref, answer *http.Response) error {
	body, err := io.ReadAll(answer.Body)
	if err != nil {
		return err
	}
	_ = answer.Body.Close()
	if hidden := r.hidden(resource, wire.Decode(body, true).Objects); len(hidden) > 0 {
		if body, err = wire.WithoutItems(body, hidden); err != nil {
			return err
		}
	}
	answer.Body, answer.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	answer.Header.Set("Content-Length", strconv.Itoa(len(body)))
	return nil
}

// eventsPerQuestion keeps a large cluster's initial events from costing a round trip each, where the Sink is in another process.
const eventsPerQuestion = 256

// hideInWatch passes on the events of the objects that are not hidden.
func (b *watchBody) hideInWatch(resource ledger.Ref, upstream <-chan []byte) {
	defer close(b.arrivals)
	for first := range upstream {
		frames := [][]byte{first}
		for range len(upstream) {
			frames = append(frames, <-upstream)
		}
		objects := make([]metav1.ObjectMeta, len(frames))
		for i, frame := range frames {
			if _, message := b.frames.Decode(frame); len(message.Objects) == 1 {
				objects[i] = message.Objects[0]
			}
		}
		hidden := b.recorder.hidden(resource, objects)
		for i, frame := range frames {
			if !slices.Contains(hidden, i) {
				b.pass(frame, b.arrivals)
			}
		}
	}
}
