package kops

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/cluster/kube"
)

// mostReasonLines keeps the console short should every try fail in new words.
const mostReasonLines = 40

// particulars are quoted names, lists in brackets, and words with a digit. Reasons that differ only in those are said once.
var particulars = regexp.MustCompile(`"[^"]*"|\([^)]*\)|\S*\d\S*`)

// validate waits until kops calls the cluster healthy several times in a row, as a new control plane restarts.
// It does not use kops's own --wait, which gives up at the first error from the cloud or the state store.
func (c *Cluster) validate(parent context.Context) error {
	started, timeout := time.Now(), time.Duration(c.spec.Timeouts.Validate)
	ctx, cancel := context.WithTimeout(parent, timeout)
	defer cancel()
	c.host.Progress(fmt.Sprintf("waiting up to %s for it to be healthy", timeout))

	var tries, passes int
	last := "kops validate never ended"
	said := map[string]bool{}
	for {
		reasons := c.tryValidation(ctx)
		if ctx.Err() != nil {
			break // A try that was cut short says nothing about the cluster.
		}
		tries++
		if len(reasons) > 0 {
			passes, last = 0, clip(strings.Join(reasons, "; "))
		} else {
			passes++
			last = fmt.Sprintf("it passed %d of %d times in a row", passes, c.spec.Validation.Passes)
		}
		elapsed := time.Since(started).Round(time.Second)
		if passes == c.spec.Validation.Passes {
			c.host.Progress(fmt.Sprintf("healthy after %s and %d tries", elapsed, tries))
			return nil
		}
		for _, reason := range reasons {
			if kind := particulars.ReplaceAllString(reason, "_"); !said[kind] && len(said) < mostReasonLines {
				said[kind] = true
				c.host.Progress(fmt.Sprintf("not healthy after %s: %s", elapsed, clip(reason)))
			}
		}
		if !kube.Sleep(ctx, time.Duration(c.spec.Validation.Interval)) {
			break
		}
	}
	if parent.Err() != nil {
		return context.Cause(parent)
	}
	return fmt.Errorf("the cluster was not healthy within %s: %s (%d tries; see logs/kops/validate.log)", timeout, last, tries)
}

// tryValidation returns nothing for a healthy cluster.
func (c *Cluster) tryValidation(ctx context.Context) []string {
	var result bytes.Buffer
	log := c.log("validate")
	err := c.run(ctx, call{
		step: "validate", timeout: callTimeout, stdout: io.MultiWriter(log, &result),
		args: c.about(c.claim.name, "validate", "cluster", "--output=json"),
	})
	fmt.Fprintln(log) // kops does not end its JSON with one.
	return reasonsIn(c.host.Secrets.Mask(result.Bytes()), err)
}
