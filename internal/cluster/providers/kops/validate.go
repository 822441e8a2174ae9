package kops

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"time"
)

const (
	// mostReasonLines keeps the console short should every try fail in new words.
	mostReasonLines = 40
	// mostReasonsInError leaves the rest to the log.
	mostReasonsInError = 3
)

// validate waits until kops calls the cluster healthy several times in a row, as a new control plane restarts.
// It does not use kops's own --wait, which gives up at the first error from the cloud or the state store.
func (c *Cluster) validate(parent context.Context) error {
	started, timeout := time.Now(), time.Duration(c.spec.Timeouts.Validate)
	ctx, cancel := context.WithTimeout(parent, timeout)
	defer cancel()
	c.host.Progress(fmt.Sprintf("waiting up to %s for it to be healthy", timeout))

	var tries, passes int
	var last []reason
	said := map[string]bool{}
	for {
		reasons := c.tryValidation(ctx)
		if ctx.Err() != nil {
			break // A try that was cut short says nothing about the cluster.
		}
		tries++
		if passes++; len(reasons) > 0 {
			passes, last = 0, reasons
		}
		elapsed := time.Since(started).Round(time.Second)
		if passes == c.spec.Validation.Passes {
			c.host.Progress(fmt.Sprintf("healthy after %s and %d tries", elapsed, tries))
			return nil
		}
		for _, reason := range reasons {
			if !said[reason.kind] && len(said) < mostReasonLines {
				said[reason.kind] = true
				c.host.Progress(fmt.Sprintf("not healthy after %s: %s", elapsed, reason.text))
			}
		}
		if !c.pause(ctx) {
			break
		}
	}
	if parent.Err() != nil {
		return context.Cause(parent)
	}
	return fmt.Errorf("the cluster was not healthy within %s: %s (%d tries; see logs/kops/validate.log)", timeout, c.summarize(passes, last), tries)
}

// tryValidation returns nothing for a healthy cluster.
func (c *Cluster) tryValidation(ctx context.Context) []reason {
	var result bytes.Buffer
	log := c.log("validate")
	err := c.run(ctx, call{
		step: "validate", timeout: callTimeout, stdout: io.MultiWriter(log, &result),
		args: c.about(c.claim.name, "validate", "cluster", "--output=json"),
	})
	fmt.Fprintln(log) // kops does not end its JSON with one.
	return reasonsIn(c.host.Secrets.Mask(result.Bytes()), err)
}

func (c *Cluster) summarize(passes int, last []reason) string {
	var texts []string
	if passes > 0 {
		texts = append(texts, fmt.Sprintf("it passed %d of %d times in a row", passes, c.spec.Validation.Passes))
	} else if len(last) == 0 {
		return "kops validate never ended"
	}
	for _, reason := range last[:min(len(last), mostReasonsInError)] {
		texts = append(texts, reason.text)
	}
	if more := len(last) - mostReasonsInError; more > 0 {
		texts = append(texts, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(texts, "; ")
}

// pause waits between two tries, and reports whether there is time for another.
func (c *Cluster) pause(ctx context.Context) bool {
	select {
	case <-time.After(time.Duration(c.spec.Validation.Interval)):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
