// Command hook is what the test chart's install hooks run. Its argument is the event.
package main

import (
	"context"
	"log"
	"os"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
)

const definition = `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
  "metadata": {"name": "gizmos.hooks.example"},
  "spec": {"group": "hooks.example", "scope": "Namespaced", "names": {"kind": "Gizmo", "plural": "gizmos"},
    "versions": [{"name": "v1", "served": true, "storage": true,
      "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}}]}}`

func main() {
	c, err := client.New(config.GetConfigOrDie(), client.Options{})
	if err != nil {
		log.Fatal(err)
	}
	hooks := map[string]func(context.Context, client.Client) error{"pre-install": define, "post-install": annotateAll}
	if err := hooks[os.Args[1]](context.Background(), c); err != nil {
		log.Fatal(err)
	}
}

func define(ctx context.Context, c client.Client) error {
	crd := &unstructured.Unstructured{}
	if err := crd.UnmarshalJSON([]byte(definition)); err != nil {
		return err
	}
	return c.Create(ctx, crd)
}

// annotateAll writes to decoys too, which would be a finding if the operator did it.
func annotateAll(ctx context.Context, c client.Client) error {
	gizmos := &unstructured.UnstructuredList{}
	gizmos.SetAPIVersion("hooks.example/v1")
	gizmos.SetKind("GizmoList")
	if err := c.List(ctx, gizmos); err != nil {
		return err
	}
	patch := client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"annotations": {"hooks.example/seen": "true"}}}`))
	for i := range gizmos.Items {
		if err := c.Patch(ctx, &gizmos.Items[i], patch); err != nil {
			return err
		}
	}
	log.Printf("annotated %d gizmos", len(gizmos.Items))
	return nil
}
