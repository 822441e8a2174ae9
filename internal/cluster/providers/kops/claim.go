package kops

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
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
func identifyJob(s spec) string {
	who := "job " + os.Getenv(jobVariable)
	if os.Getenv(jobVariable) == "" {
		machine, _ := os.Hostname() // Without it, the user still tells people apart.
		who = fmt.Sprintf("user %d %s on %s", os.Getuid(), os.Getenv("USER"), machine)
	}
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", who, s.Cloud, s.Project)))
}

func namePrefix(job string) string { return "handsoff-" + job[:6] + "-" }

// newClaim names a cluster that no other run has, so that runs of one job may overlap.
func newClaim(s spec, kept bool) *claim {
	job := identifyJob(s)
	// kops finds a cluster's GCE routes by the first 26 characters of its name, so those must differ.
	name := namePrefix(job) + strings.ToLower(rand.Text()[:8]) + "." + cmp.Or(s.DNSZone, "k8s.local")
	c := &claim{name: name, job: job, expires: time.Now().Add(time.Duration(s.Timeouts.Lifetime)), kept: kept}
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
