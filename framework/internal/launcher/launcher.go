// Package launcher runs an unmodified operator so that it talks to a recorder.
package launcher

import (
	"context"
	"time"
)

// Launcher runs one operator, and records in the ledger when it starts and ends.
type Launcher interface {
	// Build does what needs no cluster, and may run while that starts.
	Build(ctx context.Context) error
	// Start returns once the operator has been launched, which may be long before it works.
	Start(ctx context.Context, access Access) error
	// Stop ends the operator, by force once grace has passed. It may be started again.
	Stop(grace time.Duration)
}

// Access is how an operator reaches its recorder, and who it is there.
type Access struct {
	Server string
	CA     []byte
	Token  string
	// Namespace is that of its ServiceAccount.
	Namespace string
}
