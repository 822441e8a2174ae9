package wire

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
)

func TestTheFieldsThatAPatchNames(t *testing.T) {
	for patch, want := range map[string][]pointer.Pointer{
		`{}`:                                  {},
		`[]`:                                  {},
		`{"status": {}}`:                      {},
		`{"metadata":{"labels":{"a/b":"c"}}}`: {"/metadata/labels/a~1b"},
		`{"metadata":{"labels":null},"spec":{"template":{"spec":{"x":1}}}}`:  {"/metadata/labels", "/spec/template/spec"},
		`{"metadata":{"$deleteFromPrimitiveList/finalizers":["a"]}}`:         {"/metadata"},
		`[{"op":"test","path":"/a"},{"op":"remove","path":"/spec/ports/0"}]`: {"/spec/ports"},
		`[{"op":"move","from":"/data/a","path":"/data/b"}]`:                  {"/data/a", "/data/b"},
	} {
		NewWithT(t).Expect(PatchedFields([]byte(patch))).To(ConsistOf(append(want, "/metadata/managedFields")), patch)
	}
	for _, patch := range []string{`{"$patch":"replace"}`, `[{"op":"replace","path":""}]`, `{"stringData":{"a":"b"}}`, `not JSON`} {
		NewWithT(t).Expect(PatchedFields([]byte(patch))).To(BeNil(), "%s may change any field", patch)
	}
}
