// Package cluster defines what a run needs of a cluster, whoever provides it.
package cluster

import (
	"context"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"github.com/handsoff-e2e/handsoff/internal/base/logs"
	"github.com/handsoff-e2e/handsoff/internal/base/process"
	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/cluster/audit"
)

// Provider brings one cluster up and down.
type Provider interface {
	// Up returns once the API server answers.
	Up(ctx context.Context, host Host) (Access, error)
	// Ready returns once the rest is working, which the run may wait for later.
	Ready(ctx context.Context) error
	// Dump adds the cluster's own logs to the host's, also after Up failed.
	Dump(ctx context.Context) error
	// Down removes whatever Up made, also after Up failed.
	Down() error
}

// Host is what a run lends a provider or a launcher.
type Host struct {
	// Dir is closed to other users, and is removed after the run.
	Dir     string
	Logs    *logs.Set
	Secrets *redact.Secrets
	// Progress shows a line to the user.
	Progress func(line string)
	// Note adds a line to the reports.
	Note func(line string)
	// Fail ends the run with an error.
	Fail func(error)
}

// QuietHost is for a cluster with no run to report to.
func QuietHost(dir string) Host {
	secrets, drop := &redact.Secrets{}, func(string) {}
	return Host{Dir: dir, Logs: logs.NewSet(secrets), Secrets: secrets, Progress: drop, Note: drop, Fail: func(error) {}}
}

// Access is the way into a cluster.
type Access struct {
	// Admin holds the harness's credentials.
	Admin *rest.Config
	// Description is for people, such as "local cluster, Kubernetes v1.34.3".
	Description string
	// Version is the API server's, such as v1.34.3.
	Version string
	// AuditLogs has one log for each API server, or none where they cannot be read.
	AuditLogs []audit.Log
	// Images is nil for a cluster with no real nodes.
	Images Images
	// CRDKeeper is nil for a cluster that keeps no CRDs from run to run.
	CRDKeeper CRDKeeper
	// Clock is nil for a cluster that is not a few processes on this machine.
	Clock Clock
	// SimulatedNode says that pods become Ready, although no container runs.
	SimulatedNode bool
	// Shared says that the run did not make the cluster, and must leave it as it was.
	Shared bool
	// NoControllerManager says that nothing collects garbage, finishes a deletion or fills aggregated roles.
	NoControllerManager bool
	// Clean is the command that removes what a run has left in a shared cluster.
	Clean string
}

// HasNodes reports whether containers can run, and so whether anything but the harness and its operators does.
func (a Access) HasNodes() bool { return a.Images != nil }

// Clock lets a cluster's time be moved with an operator's, so that the two agree on the age of each object.
type Clock interface {
	// Test shows that it really moves on this system. It leaves the time as it was.
	Test(ctx context.Context) error
	Advance(Jump) error
	// Processes lists all that work for the cluster.
	Processes() []process.ID
}

// Jump is how far a cluster's time of day, and its controllers' timers, move forward.
type Jump struct{ TimeOfDay, Timers time.Duration }

// Images gets images to a cluster's nodes.
type Images interface {
	// Load hands over an image, if this machine has it and the nodes can take it.
	Load(ctx context.Context, name string) (loaded bool, err error)
	// Publish hands over an image that was built in memory, and returns the reference for a pod.
	Publish(ctx context.Context, name string, image v1.Image) (reference string, err error)
}

// CRDKeeper spares a run the install of the CRDs that the run before it had too.
type CRDKeeper interface {
	// HasCRD reports whether the cluster came with a CRD as this very manifest would create it.
	HasCRD(manifest *unstructured.Unstructured) bool
	// KeepCRD is for one that has just been created from the manifest, and is served.
	KeepCRD(ctx context.Context, manifest *unstructured.Unstructured) error
}
