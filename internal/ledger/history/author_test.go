package history_test

import (
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
)

func TestAWriteIsAnAuthorUnlessManagedFieldsNameAnother(t *testing.T) {
	for _, c := range []struct {
		recorded, credited string
		isAuthor           bool
	}{
		{"", "unknown", true},
		{"a\tb", "ab", true},
		{strings.Repeat("x", 200), strings.Repeat("x", 128), true},
		{"team/op", "team/op", true},
		{"op", "ancient-changes", true},
		{"", "kubectl", false},
		{"op", "unknown", false},
	} {
		ref := ledger.Ref{Resource: "configmaps", Namespace: "ns", Name: "a"}
		h := history.New()
		for i, entry := range []ledger.Entry{
			{Version: &ledger.Version{Object: ref, UID: "a", ResourceVersion: 1}},
			{Request: &ledger.Request{Verb: "patch", Write: true, Object: ref, Manager: c.recorded}},
			{Version: &ledger.Version{Object: ref, UID: "a", ResourceVersion: 2, Managers: []string{c.credited}}},
			{Response: &ledger.Response{Request: 2, Status: http.StatusOK, Objects: []ledger.Item{{Namespace: "ns", Name: "a", ResourceVersion: 2}}}},
		} {
			entry.Seq = i + 1
			h.Add(entry)
		}
		NewWithT(t).Expect(h.Writes[0].Stored() != nil).To(Equal(c.isAuthor), "%+v", c)
	}
}

// A write that changes nothing is answered with the latest version, which managedFields may credit to no one.
func TestAWriteIsTheAuthorOnlyOfWhatItCanHaveChanged(t *testing.T) {
	pod := ledger.Ref{Resource: "pods", Namespace: "ns", Name: "a"}
	patch := func(subresource string, fields ...pointer.Pointer) ledger.Request {
		return ledger.Request{Verb: "patch", Subresource: subresource, Fields: append(fields, "/metadata/managedFields")}
	}
	for name, c := range map[string]struct {
		writes   []ledger.Request
		changed  pointer.Pointer
		credited []string
		// sent says that the operator had the version before it wrote.
		sent bool
		// author is the number of the write, or 0 for none.
		author int
	}{
		"an empty patch":              {writes: []ledger.Request{patch("")}, changed: "/metadata/labels/a"},
		"a patch of another label":    {writes: []ledger.Request{patch("", "/metadata/labels/b")}, changed: "/metadata/labels/a"},
		"a patch of that label":       {writes: []ledger.Request{patch("", "/metadata/labels/a")}, changed: "/metadata/labels/a", author: 1},
		"a patch of all labels":       {writes: []ledger.Request{patch("", "/metadata/labels")}, changed: "/metadata/labels/a", author: 1},
		"an update, and the status":   {writes: []ledger.Request{{Verb: "update"}}, changed: "/status/phase"},
		"a status update, and a spec": {writes: []ledger.Request{{Verb: "update", Subresource: "status"}}, changed: "/spec/nodeName"},
		"an update of what it had":    {writes: []ledger.Request{{Verb: "update"}}, changed: "/metadata/labels/a", sent: true},
		"an update":                   {writes: []ledger.Request{{Verb: "update"}}, changed: "/metadata/labels/a", author: 1},
		"a patch that admission adds to": {
			writes: []ledger.Request{patch("")}, changed: "/metadata/labels/a", credited: []string{"op"}, author: 1,
		},
		"an empty patch beside its own status patch": {
			writes: []ledger.Request{patch(""), patch("status", "/status/phase")}, changed: "/status/phase", credited: []string{"op"}, author: 2,
		},
	} {
		h := history.New()
		add := func(entry ledger.Entry) int {
			entry.Seq = h.Last.Seq + 1
			h.Add(entry)
			return entry.Seq
		}
		latest := []ledger.Item{{Namespace: "ns", Name: "a", ResourceVersion: 2}}
		add(ledger.Entry{Version: &ledger.Version{Object: pod, UID: "a", ResourceVersion: 1}})
		if watch := add(ledger.Entry{Request: &ledger.Request{Verb: "watch", Object: ledger.Ref{Resource: "pods"}}}); c.sent {
			add(ledger.Entry{Delivery: &ledger.Delivery{Request: watch, Objects: latest}})
		}
		for _, write := range c.writes {
			write.Write, write.Object, write.Manager = true, pod, "op"
			seq := add(ledger.Entry{Request: &write})
			add(ledger.Entry{Response: &ledger.Response{Request: seq, Status: http.StatusOK, Objects: latest}})
		}
		changes := []ledger.Change{{Op: ledger.Replace, Path: c.changed}}
		add(ledger.Entry{Version: &ledger.Version{
			Object: pod, UID: "a", ResourceVersion: 2, Changes: changes, Managers: c.credited, StatusSubresource: true,
		}})

		for i, w := range h.Writes {
			NewWithT(t).Expect(w.Changes() != nil).To(Equal(i+1 == c.author), "%s: write %d", name, i+1)
		}
	}
}
