package kops

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// clearLeaks deletes the clusters of this job whose runs are over. If one
// stays the run ends, so that a job which cannot delete stops adding to the bill.
func (c *Cluster) clearLeaks(ctx context.Context) error {
	stored, err := c.list(ctx)
	if err != nil {
		return err
	}
	var failures []error
	for _, each := range stored {
		expires, ours := claimedBy(identifyJob(c.spec), each.ObjectMeta)
		if !ours {
			continue
		}
		lock, err := takeLock(each.Name)
		if errors.Is(err, syscall.EWOULDBLOCK) {
			continue
		}
		if lock == nil && time.Now().Before(expires) {
			c.host.Progress(fmt.Sprintf("leaving %s, which a run of this job on another machine may use until %s", each.Name, expires.Format(time.RFC3339)))
			continue
		}
		c.host.Progress(fmt.Sprintf("deleting %s, which an earlier run of this job left behind", each.Name))
		err = c.delete(ctx, each.Name)
		lock.release(err == nil)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("an earlier run's %w", err))
		}
	}
	return errors.Join(failures...)
}

// claimedBy reports whether the name and every mark say that the job made this cluster, and did not keep it.
func claimedBy(job string, cluster metav1.ObjectMeta) (expires time.Time, claimed bool) {
	marks := cluster.Annotations
	expires, err := time.Parse(time.RFC3339, marks[expiresMark])
	return expires, err == nil && marks[jobMark] == job && marks[clusterMark] == cluster.Name && strings.HasPrefix(cluster.Name, namePrefix(job))
}

func (c *Cluster) list(ctx context.Context) ([]metav1.PartialObjectMetadata, error) {
	// This is kept out of the logs: it describes other people's clusters, and may hold their credentials.
	var listing bytes.Buffer
	err := c.run(ctx, call{
		step: "get", timeout: callTimeout, stdout: &listing,
		args: []string{"get", "clusters", "--output=json", "--state", string(c.spec.StateStore)},
	})
	if refused, ok := errors.AsType[*refusal](err); ok && refused.cause == "no clusters found" {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var stored []metav1.PartialObjectMetadata
	if err := json.Unmarshal(listing.Bytes(), &stored); err != nil {
		return nil, fmt.Errorf("kops get printed no list of clusters: %w", err)
	}
	return stored, nil
}
