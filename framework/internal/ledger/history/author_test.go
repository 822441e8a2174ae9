package history_test

import (
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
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
