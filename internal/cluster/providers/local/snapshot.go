package local

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/server/v3/etcdserver/api/v3client"
)

const registry = "/registry/"

// Snapshot is every object as etcd stores it, by its key.
type Snapshot map[string]string

// Snapshot leaves out the API server's own Leases, which it keeps renewing.
func (c *Cluster) Snapshot(ctx context.Context) (Snapshot, error) { return c.snapshotUnder(ctx, "") }

// SnapshotOfCRD has the APIServices of its group too, without which the group would drop out of discovery for a moment.
func (c *Cluster) SnapshotOfCRD(ctx context.Context, name string) (Snapshot, error) {
	key := "apiextensions.k8s.io/customresourcedefinitions/" + name
	crds, err := c.snapshotUnder(ctx, key)
	if err != nil {
		return nil, err
	}
	const apiServices = "apiregistration.k8s.io/apiservices/"
	snapshot, err := c.snapshotUnder(ctx, apiServices)
	if err != nil {
		return nil, err
	}
	_, group, _ := strings.Cut(name, ".")
	maps.DeleteFunc(snapshot, func(key, _ string) bool {
		_, groupOfService, _ := strings.Cut(strings.TrimPrefix(key, registry+apiServices), ".")
		return groupOfService != group
	})
	snapshot[registry+key] = crds[registry+key]
	return snapshot, nil
}

func (c *Cluster) snapshotUnder(ctx context.Context, prefix string) (Snapshot, error) {
	etcd := v3client.New(c.etcd.Server)
	defer etcd.Close()
	stored, err := etcd.Get(ctx, registry+prefix, clientv3.WithPrefix())
	if err != nil {
		return nil, fmt.Errorf("reading etcd: %w", err)
	}
	snapshot := Snapshot{}
	for _, each := range stored.Kvs {
		if key := string(each.Key); !hasAnyPrefix(key, "leases/kube-system/apiserver-", "masterleases/", "peerserverleases/") {
			snapshot[key] = string(each.Value)
		}
	}
	return snapshot, nil
}

// Restore takes the cluster back to a snapshot, and empties its audit log. It writes to etcd, where
// no finalizer or webhook is in the way. The API server's watches show that as any other change.
func (c *Cluster) Restore(ctx context.Context, snapshot Snapshot) error {
	etcd := v3client.New(c.etcd.Server)
	defer etcd.Close()
	// The second pass removes what a controller made for a namespace before it saw that go.
	for range 2 {
		now, err := c.Snapshot(ctx)
		if err != nil {
			return err
		}
		keys := slices.AppendSeq(slices.Collect(maps.Keys(now)), maps.Keys(snapshot))
		slices.SortFunc(keys, func(a, b string) int { return cmp.Or(urgency(b)-urgency(a), strings.Compare(a, b)) })
		for _, key := range slices.Compact(keys) {
			if value, wanted := snapshot[key]; !wanted {
				_, err = etcd.Delete(ctx, key)
			} else if value != now[key] {
				_, err = etcd.Put(ctx, key, value)
			}
			if err != nil {
				return fmt.Errorf("restoring %s: %w", key, err)
			}
		}
	}
	return os.Truncate(c.path(auditFile), 0)
}

// urgency puts first what admission and RBAC read from their caches, which then have the longest to catch up.
func urgency(key string) int {
	if hasAnyPrefix(key, "namespaces/", "mutating", "validating", "role", "clusterrole", "apiextensions.k8s.io/") {
		return 1
	}
	return 0
}

func hasAnyPrefix(key string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, registry+prefix) })
}
