package wire

import (
	"testing"

	. "github.com/onsi/gomega"
)

// patches says of each whether it only removes.
var patches = map[string]bool{
	`{"metadata": {"annotations": {"a": null}, "resourceVersion": "7"}}`: true,
	`{"metadata": {"$deleteFromPrimitiveList/finalizers": ["a"]}}`:       true,
	`{"metadata": {"finalizers": [ ]}}`:                                  true,
	`[{"op": "test", "path": "/a", "value": 1}, {"op": "remove"}]`:       true,
	`[{"op": "remove", "path": "/data/uid"}]`:                            true,
	`{"metadata": {"annotations": {"a": null, "b": ""}}}`:                false,
	`{"spec": {"containers": [{"name": "a"}]}}`:                          false,
	`{"data": {"uid": "4"}}`:                                             false,
	`[{"op": "remove", "path": "/a"}, {"op": "add", "path": "/b"}]`:      false,
	`[{"op": "add", "OP": "remove", "path": "/b", "value": 1}]`:          false,
	"metadata: {annotations: {a: null}}":                                 false,

	`{"metadata": {"$deleteFromPrimitiveList/finalizers": ["a"], "$setElementOrder/finalizers": ["b"]}}`: true,
}

func TestOnlyRemoves(t *testing.T) {
	for patch, removes := range patches {
		NewWithT(t).Expect(OnlyRemoves([]byte(patch))).To(Equal(removes), patch)
	}
}

func TestOnlyMetadata(t *testing.T) {
	for body, want := range map[string]bool{
		`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a","labels":{"b":"c"}}}`: true,
		"kind: ConfigMap\nmetadata: {name: a}\ndata: {}":                                    true,
		`{"kind":"ConfigMap","metadata":{"name":"a"},"data":{"key":""}}`:                    false,
		"not an object": false,
	} {
		NewWithT(t).Expect(OnlyMetadata([]byte(body))).To(Equal(want), body)
	}
}
