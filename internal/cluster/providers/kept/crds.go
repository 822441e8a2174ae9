package kept

import (
	"context"
	"crypto/sha256"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/handsoff-e2e/handsoff/internal/base/rpccall"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/local"
)

// CRD names a CustomResourceDefinition by the manifest that it was created from.
type CRD struct {
	Name   string
	Digest [sha256.Size]byte
}

func identify(manifest *unstructured.Unstructured) CRD {
	text, _ := manifest.MarshalJSON() // It came from JSON.
	return CRD{Name: manifest.GetName(), Digest: sha256.Sum256(text)}
}

// HasCRD implements cluster.CRDKeeper.
func (c *Cluster) HasCRD(manifest *unstructured.Unstructured) bool {
	return slices.Contains(c.keptCRDs, identify(manifest))
}

// KeepCRD implements cluster.CRDKeeper.
func (c *Cluster) KeepCRD(ctx context.Context, manifest *unstructured.Unstructured) error {
	_, err := rpccall.Do[rpccall.None](ctx, c.daemon, serviceName+".KeepCRD", identify(manifest))
	return err
}

// KeepCRD takes a CRD as it is stored now, before an operator can have changed it.
func (d *daemon) KeepCRD(crd CRD, _ *rpccall.None) error {
	stored, err := d.cluster.SnapshotOfCRD(d.life, crd.Name)
	if err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.crds[crd] = stored
	return nil
}

// firstStateWith adds those of the wanted CRDs that are kept to the cluster's first state. It forgets the others.
func (d *daemon) firstStateWith(wanted []CRD) (local.Snapshot, []CRD) {
	d.mu.Lock()
	defer d.mu.Unlock()
	maps.DeleteFunc(d.crds, func(crd CRD, _ local.Snapshot) bool { return !slices.Contains(wanted, crd) })
	state := maps.Clone(d.fresh)
	for _, stored := range d.crds {
		maps.Copy(state, stored)
	}
	return state, slices.Collect(maps.Keys(d.crds))
}
