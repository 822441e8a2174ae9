package kops

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// These annotations go in with the cluster's first write to the state store, so none exists without them.
const (
	// clusterMark repeats the name, so that a copy of the cluster under another name is nobody's leak.
	clusterMark = "handsoff/cluster"
	jobMark     = "handsoff/job"
	// expiresMark is a time, or "never" for a cluster that is kept.
	expiresMark = "handsoff/expires"
)

// claim is one run's hold on its cluster.
type claim struct {
	name, job string
	expires   time.Time
	kept      bool
	lock      *lock
}

// identifyJob digests who is asking, and where. A GCE project counts, as one that was leased last time is now another job's.
func identifyJob(cloud string, project project) string {
	who := "job " + os.Getenv(jobVariable)
	if os.Getenv(jobVariable) == "" {
		machine, _ := os.Hostname() // Without it, the user still tells people apart.
		who = fmt.Sprintf("user %d %s on %s", os.Getuid(), os.Getenv("USER"), machine)
	}
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", who, cloud, project)))
}

func namePrefix(job string) string { return "handsoff-" + job[:6] + "-" }

// newClaim names a cluster that no other run has, so that runs of one job may overlap.
func newClaim(job, dnsZone string, lifetime time.Duration, kept bool) *claim {
	// kops finds a cluster's GCE routes by the first 26 characters of its name, so those must differ.
	name := namePrefix(job) + strings.ToLower(rand.Text()[:8]) + "." + cmp.Or(dnsZone, "k8s.local")
	c := &claim{name: name, job: job, expires: time.Now().Add(lifetime), kept: kept}
	if !kept {
		c.lock = newLock(name)
	}
	return c
}

func (c *claim) flags() []string {
	expires := c.expires.UTC().Format(time.RFC3339)
	if c.kept {
		expires = "never"
	}
	const annotate = "--set=metadata.annotations="
	return []string{annotate + clusterMark + "=" + c.name, annotate + jobMark + "=" + c.job, annotate + expiresMark + "=" + expires}
}

// remaining is the time until the claim expires, as kops takes it.
func (c *claim) remaining() string {
	return strconv.Itoa(max(1, int(time.Until(c.expires).Seconds()))) + "s"
}
