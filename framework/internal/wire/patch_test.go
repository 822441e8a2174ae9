package wire

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestOnlyRemoves(t *testing.T) {
	for patch, removes := range map[string]bool{
		`{"metadata": {"annotations": {"a": null}, "resourceVersion": "7"}}`: true,
		`{"metadata": {"$deleteFromPrimitiveList/finalizers": ["a"]}}`:       true,
		`[{"op": "test", "path": "/a", "value": 1}, {"op": "remove"}]`:       true,
		`{"metadata": {"annotations": {"a": null, "b": ""}}}`:                false,
		`{"spec": {"containers": [{"name": "a"}]}}`:                          false,
		`[{"op": "remove", "path": "/a"}, {"op": "add", "path": "/b"}]`:      false,
		"metadata: {annotations: {a: null}}":                                 false,
	} {
		NewWithT(t).Expect(OnlyRemoves([]byte(patch))).To(Equal(removes), patch)
	}
}
