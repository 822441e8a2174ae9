package observer

import (
	"fmt"
	"io"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/local/localtest"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/record/token"
)

const widgetsCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.demo.example},
  spec: {group: demo.example, scope: Cluster, names: {plural: widgets, kind: Widget},
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`

// A change to a CRD gives its resource a new watch cache, from which no watch can be resumed.
func TestNoVersionIsMissedWhileAWatchIsBrokenByAChangeToItsCRD(t *testing.T) {
	g, ctx, secrets := NewWithT(t), t.Context(), &redact.Secrets{}
	client, err := kube.NewClient(localtest.Start(t, secrets).Admin, func() bool { return true })
	g.Expect(err).To(Succeed())
	journal := history.NewJournal(ledger.NewWriter(io.Discard, secrets), ledger.Header{Operator: "op"})
	o := New(ctx, Config{Client: client, Journal: journal, Profile: &profile.Profile{}, Tokens: token.NewSource(), Secrets: secrets})

	crd := &unstructured.Unstructured{}
	g.Expect(yaml.Unmarshal([]byte(widgetsCRD), crd)).To(Succeed())
	g.Expect(client.Create(ctx, crd)).To(Succeed())
	resource := schema.GroupVersionResource{Group: "demo.example", Version: "v1", Resource: "widgets"}
	g.Eventually(o.list, "1m").WithArguments(ctx, resource).ShouldNot(BeEmpty())

	widgets, stored := client.Dynamic.Resource(resource), map[string][]uint64{}
	note := func(object *unstructured.Unstructured, err error) {
		g.Expect(err).To(Succeed())
		stored[object.GetName()] = append(stored[object.GetName()], kube.Revision(object.GetResourceVersion()))
	}
	note(widgets.Create(ctx, kube.New("demo.example/v1", "Widget", "", "stays"), metav1.CreateOptions{}))
	note(widgets.Create(ctx, kube.New("demo.example/v1", "Widget", "", "goes"), metav1.CreateOptions{}))
	crds := client.Dynamic.Resource(schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"})
	g.Expect(crds.Patch(ctx, crd.GetName(), types.MergePatchType, []byte(`{"spec":{"names":{"shortNames":["w"]}}}`), metav1.PatchOptions{})).Error().To(Succeed())
	for round := range 5 {
		patch := fmt.Appendf(nil, `{"metadata":{"labels":{"round":"%d"}}}`, round)
		note(widgets.Patch(ctx, "stays", types.MergePatchType, patch, metav1.PatchOptions{}))
		note(widgets.Patch(ctx, "goes", types.MergePatchType, patch, metav1.PatchOptions{}))
	}
	g.Expect(widgets.Delete(ctx, "goes", metav1.DeleteOptions{})).To(Succeed())

	g.Eventually(o.relist, "1m").WithArguments(resource).ShouldNot(BeEmpty())
	h := history.Read(journal, func(h *history.History) *history.History { return h })
	recorded := map[string][]uint64{}
	for _, object := range h.Resource(resource.GroupResource()).Objects {
		g.Expect(object.Exists()).To(Equal(object.Name == "stays"), object.Name)
		for _, version := range object.Versions {
			if !version.Deleted {
				recorded[object.Name] = append(recorded[object.Name], version.ResourceVersion)
			}
		}
	}
	g.Expect(recorded).To(Equal(stored))
	g.Expect(h.Gaps).To(BeEmpty())
}
