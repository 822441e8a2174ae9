package wire

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"io"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const frameHeader = 4

// Frames splits a watch's stream into its events, and keeps their bytes as they are.
type Frames struct {
	stream     *bufio.Reader
	isProtobuf bool
}

// NewFrames returns nil for an encoding that it cannot split.
func NewFrames(stream io.Reader, contentType string) *Frames {
	isProtobuf := strings.Contains(contentType, "protobuf")
	if !isProtobuf && !strings.Contains(contentType, "json") {
		return nil
	}
	return &Frames{stream: bufio.NewReader(stream), isProtobuf: isProtobuf}
}

// Next returns the bytes of one whole event.
func (f *Frames) Next() ([]byte, error) {
	if !f.isProtobuf {
		return f.stream.ReadBytes('\n')
	}
	header, err := f.stream.Peek(frameHeader)
	if err != nil {
		return nil, err
	}
	frame := make([]byte, frameHeader+binary.BigEndian.Uint32(header))
	_, err = io.ReadFull(f.stream, frame)
	return frame, err
}

// Message returns a frame as a WebSocket carries it: JSON as text, and protobuf as bytes without their length.
func (f *Frames) Message(frame []byte) (payload []byte, isText bool) {
	if f.isProtobuf {
		return frame[frameHeader:], false
	}
	return frame, true
}

// Decode reads a frame that Next returned.
func (f *Frames) Decode(frame []byte) (eventType string, object Message) {
	event := f.event(frame)
	return event.Type, Decode(event.Object.Raw, false)
}

func (f *Frames) event(frame []byte) (event metav1.WatchEvent) {
	if f.isProtobuf {
		_ = event.Unmarshal(frame[frameHeader:])
	} else {
		_ = json.Unmarshal(frame, &event)
	}
	return event
}
