// Package judge holds the rules. They are pure functions of a History, so they
// need no cluster and give the same verdict every time.
package judge

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/framework/internal/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
)

// The checks that are charged with what no single copy accounts for.
const (
	CheckBystanders  = "scope/bystanders"
	checkRequest     = "size/request"
	checkAnnotations = "size/annotations"
	checkLargeInput  = "size/large-input"
	checkNeighbours  = "size/neighbours"
)

// Finding is one broken rule, with the ledger entries that show it.
type Finding struct {
	// Rule is the family: scope or size.
	Rule    string `json:"rule"`
	Message string `json:"message"`
	Object  Object `json:"object"`
	// Why says why the object is excluded.
	Why string `json:"why,omitempty"`
	// Allow is the profile entry that would permit the write.
	Allow string `json:"allow,omitempty"`
	// Sizes is the series that did not level off.
	Sizes []int `json:"sizes,omitempty"`
	// Timeline holds the first and the last of Writes.
	Timeline []Event `json:"timeline"`
	Writes   int     `json:"writes"`

	Check   string `json:"-"`
	Warning bool   `json:"-"`
}

// Object names what was written.
type Object struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

func (o Object) String() string {
	return strings.TrimSpace(o.Kind + " " + ledger.Ref{Namespace: o.Namespace, Name: o.Name}.Path())
}

// Findings applies every rule to the writes that have been answered.
func Findings(h *history.History) []Finding {
	return slices.Concat(scopeFindings(h), webhookFindings(h), requestFindings(h),
		annotationFindings(h), growthFindings(h), escalationFindings(h))
}

// operatorWrites leaves out neighbours, and callers whom the API server did not know.
func operatorWrites(h *history.History, writes []*history.Write) []*history.Write {
	var own []*history.Write
	for _, w := range writes {
		if w.Operator == h.Operator && !w.InFlight() && w.Response.Status != http.StatusUnauthorized {
			own = append(own, w)
		}
	}
	return own
}

func objectOf(h *history.History, ref ledger.Ref) Object {
	return Object{Kind: h.Kind(ref), Namespace: ref.Namespace, Name: ref.Name}
}

// collector makes one finding of all the writes that break a rule on one object.
type collector struct {
	h        *history.History
	findings []Finding
	writes   [][]*history.Write
	index    map[string]int
}

// add files a write under the finding. The first finding for an object gives the wording.
func (c *collector) add(w *history.Write, finding Finding) {
	key := fmt.Sprint(finding.Check, finding.Warning, w.Target.Ref)
	i, known := c.index[key]
	if !known {
		if c.index == nil {
			c.index = map[string]int{}
		}
		i, c.index[key] = len(c.findings), len(c.findings)
		finding.Object = objectOf(c.h, w.Target.Ref)
		c.findings, c.writes = append(c.findings, finding), append(c.writes, nil)
	}
	c.writes[i] = append(c.writes[i], w)
}

func (c *collector) done() []Finding {
	for i := range c.findings {
		finding := &c.findings[i]
		finding.Rule, _, _ = strings.Cut(finding.Check, "/")
		finding.Timeline, finding.Writes = timeline(c.h, c.writes[i]), len(c.writes[i])
	}
	return c.findings
}
