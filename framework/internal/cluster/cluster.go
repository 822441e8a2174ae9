// Package cluster defines what a run needs of a cluster, whoever provides it.
package cluster

import (
	"context"

	"k8s.io/client-go/rest"

	"github.com/handsoff-e2e/handsoff/framework/internal/logs"
	"github.com/handsoff-e2e/handsoff/framework/internal/redact"
)

// Provider brings one cluster up and down.
type Provider interface {
	// Up returns once the API server answers.
	Up(ctx context.Context, host Host) (Access, error)
	// Ready returns once the rest is working, which the run may wait for later.
	Ready(ctx context.Context) error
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
	// Fail ends the run with an error.
	Fail func(error)
}

// Access is the way into a cluster.
type Access struct {
	// Admin holds the harness's credentials.
	Admin *rest.Config
	// Description is for people, such as "local cluster, Kubernetes v1.34.3".
	Description string
	// Notes says what this cluster lacks.
	Notes []string
	// AuditLog is a file that follows audit.Policy, or empty.
	AuditLog string
}
