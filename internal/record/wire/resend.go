package wire

import (
	"encoding/binary"
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
)

// The errors of marshalling are dropped in this file, as it encodes only strings and what it has just decoded.

// AsModified returns a frame with the same object, in an event of type MODIFIED.
func (f *Frames) AsModified(frame []byte) []byte {
	return f.encode(watch.Modified, f.event(frame).Object.Raw)
}

// Bookmark returns a frame that only moves the watch to a resourceVersion. It takes its kind from another frame.
func (f *Frames) Bookmark(like []byte, resourceVersion string) []byte {
	sample := f.event(like).Object.Raw
	object := metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{ResourceVersion: resourceVersion}}
	if envelope, isProtobuf := unwrap(sample); isProtobuf {
		envelope.Raw, _ = object.Marshal()
		payload, _ := envelope.Marshal()
		return f.encode(watch.Bookmark, slices.Concat(protobufMagic, payload))
	}
	unmarshalText(sample, &object.TypeMeta)
	text, _ := json.Marshal(object)
	return f.encode(watch.Bookmark, text)
}

func (f *Frames) encode(eventType watch.EventType, object []byte) []byte {
	event := metav1.WatchEvent{Type: string(eventType), Object: runtime.RawExtension{Raw: object}}
	if f.isProtobuf {
		payload, _ := event.Marshal()
		return append(binary.BigEndian.AppendUint32(nil, uint32(len(payload))), payload...)
	}
	text, _ := json.Marshal(event)
	return append(text, '\n')
}
