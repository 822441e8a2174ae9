// Package sonobuoy is what handsoff needs as a Sonobuoy plugin: the results protocol, and the pod that it runs in.
package sonobuoy

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/report"
)

const (
	// ResultsVariable names the folder that a plugin shares with Sonobuoy's worker.
	ResultsVariable = "SONOBUOY_RESULTS_DIR"
	// ConfigVariable names the folder with the plugin's ConfigMap.
	ConfigVariable = "SONOBUOY_CONFIG_DIR"

	// Grace fits in the 60 s that the worker outlives a TERM, less the 6 s that it takes to notice results.
	Grace = 40 * time.Second

	// doneFile tells the worker which file to send.
	doneFile = "done"
	// archiveFile ends in .gz, which has the aggregator unpack it.
	archiveFile = "handsoff.tar.gz"
	junitFile   = "junit_handsoff.xml"
)

// Work is a run that writes its reports to the folder artifacts.
type Work func(ctx context.Context, artifacts string) error

// Results is the folder that Sonobuoy's worker watches.
type Results struct {
	Dir string
	// Grace is how long an interrupted run may take to end, before its reports are handed over as they are.
	Grace time.Duration
}

// Deliver does the work, and hands a report over however that ends. It returns once the work has.
func (r Results) Deliver(ctx context.Context, work Work) error {
	ended := make(chan error, 1)
	go func() { ended <- work(ctx, r.artifacts()) }()

	var err error
	select {
	case err = <-ended:
	case <-ctx.Done():
		select {
		case err = <-ended:
		case <-time.After(r.Grace):
			return errors.Join(r.handOver(errors.New("the run was interrupted")), <-ended)
		}
	}
	return errors.Join(err, r.handOver(err))
}

func (r Results) artifacts() string { return filepath.Join(r.Dir, "handsoff") }

// handOver reports the cause itself if the run has written no report.
func (r Results) handOver(cause error) error {
	junit := filepath.Join(r.artifacts(), junitFile)
	if _, err := os.Stat(junit); err != nil {
		if err := r.reportFailure(cause); err != nil {
			return fmt.Errorf("no report can be handed over: %w", err)
		}
	}
	archive := filepath.Join(r.Dir, archiveFile)
	if err := pack(r.artifacts(), archive); err != nil {
		// If the volume is full, this makes room for the done file.
		_ = os.Remove(archive)
		return errors.Join(fmt.Errorf("only %s is handed over: %w", junitFile, err), r.announce(junit))
	}
	return r.announce(archive)
}

func (r Results) reportFailure(cause error) error {
	reason := "the run ended without a report"
	if cause != nil {
		reason = cause.Error()
	}
	folder, err := report.OpenFolder(r.artifacts())
	if err != nil {
		return err
	}
	journal := history.NewJournal(ledger.NewWriter(folder.Ledger, &redact.Secrets{}), ledger.Header{})
	journal.Remark("", ledger.Error, reason)
	return errors.Join(folder.Write(history.Read(journal, report.New)), folder.Close())
}

// announce writes the done file in one step, as the worker polls for it.
func (r Results) announce(result string) error {
	result, err := filepath.Abs(result)
	if err != nil {
		return err
	}
	draft := filepath.Join(r.Dir, "."+doneFile+".new")
	if err := os.WriteFile(draft, []byte(result), 0o644); err != nil {
		return err
	}
	return os.Rename(draft, filepath.Join(r.Dir, doneFile))
}
