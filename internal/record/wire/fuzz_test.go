package wire

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
)

// A patch that is said only to remove leaves no value that was not there.
func FuzzOnlyRemoves(f *testing.F) {
	const stored = `{"metadata": {"annotations": {"a": "1", "b": "2"}}, "data": {"uid": "3"}}`
	for patch := range patches {
		f.Add(patch)
	}
	f.Fuzz(func(t *testing.T, patch string) {
		if !OnlyRemoves([]byte(patch)) || strings.ContainsAny(patch, `$\`) {
			return
		}
		patched, err := jsonpatch.MergePatch([]byte(stored), []byte(patch))
		if operations, notAList := jsonpatch.DecodePatch([]byte(patch)); notAList == nil {
			patched, err = operations.Apply([]byte(stored))
		}
		var before, after map[string]any
		if err != nil || json.Unmarshal(patched, &after) != nil {
			return
		}
		g := NewWithT(t)
		g.Expect(json.Unmarshal([]byte(stored), &before)).To(Succeed())
		for at, value := range pointer.To().Leaves(after) {
			if old, _ := at.Get(before); !at.Within("/metadata/uid") && !at.Within("/metadata/resourceVersion") {
				g.Expect([]any{value}).To(Equal([]any{old}), "%s is new", at)
			}
		}
	})
}

// A delete counts as a dry run only if the API server's decoder finds that in its options.
func FuzzDeleteIsDryRun(f *testing.F) {
	f.Add(`{"dryRun": ["All"]}`)
	f.Add(`{"DryRun": ["All"]}`)
	f.Add(`{"dryRun": [], "gracePeriodSeconds": 0}`)
	f.Fuzz(func(t *testing.T, body string) {
		var options metav1.DeleteOptions
		if got := DeleteIsDryRun([]byte(body)); kjson.Unmarshal([]byte(body), &options) == nil {
			NewWithT(t).Expect(got).To(Equal(len(options.DryRun) > 0))
		}
	})
}

func protobufOf(payload []byte) []byte {
	envelope, _ := (&runtime.Unknown{TypeMeta: runtime.TypeMeta{APIVersion: "v1", Kind: "Secret"}, Raw: payload}).Marshal()
	return slices.Concat(protobufMagic, envelope)
}

// What the API server can read as a Secret gives the same name and data in both encodings.
func FuzzDecode(f *testing.F) {
	seed, _ := (&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "a", Labels: map[string]string{"b": "c"}}, Data: map[string][]byte{"d": []byte("e")}}).Marshal()
	f.Add(seed)
	f.Add([]byte("metadata: {name: a}"))
	f.Fuzz(func(t *testing.T, payload []byte) {
		g := NewWithT(t)
		if message := Decode(payload, true); message.Status != nil {
			g.Expect(message.Objects).To(BeEmpty())
		}
		var secret, sent corev1.Secret
		if secret.Unmarshal(payload) != nil {
			return
		}
		g.Expect(Decode(protobufOf(payload), false).Objects).To(HaveExactElements(secret.ObjectMeta))
		text, err := json.Marshal(secret)
		if err != nil || kjson.Unmarshal(text, &sent) != nil {
			return
		}
		g.Expect(Decode(text, false).Objects).To(HaveExactElements(And(HaveField("Name", sent.Name), HaveField("Labels", sent.Labels))))
		for _, value := range sent.Data {
			g.Expect(ReadSecret(text).Values).To(ContainElement(string(value)))
			g.Expect(ReadSecret(protobufOf(payload)).Values).To(ContainElement(string(value)))
		}
	})
}

// Wherever a stream is cut, the frames are its whole events, byte for byte.
func FuzzFrames(f *testing.F) {
	f.Add([]byte("one\ntwo\n"), uint(5), false)
	f.Add([]byte("one\n\nthree"), uint(14), true)
	f.Fuzz(func(t *testing.T, events []byte, cut uint, isProtobuf bool) {
		var stream []byte
		var want [][]byte
		for event := range bytes.SplitSeq(events, []byte("\n")) {
			frame := slices.Concat(event, []byte("\n"))
			if isProtobuf {
				frame = slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(len(event))), event)
			}
			if stream = append(stream, frame...); uint(len(stream)) <= cut {
				want = append(want, frame)
			}
		}
		contentType := map[bool]string{true: runtime.ContentTypeProtobuf, false: runtime.ContentTypeJSON}[isProtobuf]
		frames := NewFrames(bytes.NewReader(stream[:min(cut, uint(len(stream)))]), contentType)
		var got [][]byte
		for frame, err := frames.Next(); err == nil; frame, err = frames.Next() {
			frames.Decode(frame)
			got = append(got, frame)
		}
		NewWithT(t).Expect(got).To(Equal(want))
	})
}
