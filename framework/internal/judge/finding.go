// Package judge holds the rules. They are pure functions of a History, so they
// need no cluster and give the same verdict every time.
package judge

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
)

// The checks that are charged with what no single copy accounts for.
const (
	CheckBystanders  = "scope/bystanders"
	checkRequest     = "size/request"
	checkAnnotations = "size/annotations"
	checkLargeInput  = "size/large-input"
	checkNeighbours  = "size/neighbours"

	checkUnmatched        = "scope/unmatched"
	CheckQuietIdle        = "quiet/idle"
	checkWritesPerChange  = "quiet/per-change"
	checkSlowRounds       = "quiet/slow-rounds"
	checkPreserveMetadata = "preserve/metadata"
	checkPreserveFields   = "preserve/fields"
	checkPreserveRace     = "preserve/race"
	checkResidueDeleted   = "residue/deleted"
	checkResidueUnmatched = "residue/unmatched"
	checkResidueMarks     = "residue/marks"
	checkSecretWrites     = "secret/writes"
	checkSecretLogs       = "secret/logs"
	checkUnchanged        = "restart/unchanged"
	checkCatchUp          = "restart/catch-up"
	checkEventsIdle       = "events/idle"
	checkEventsPerChange  = "events/per-change"
	checkRefused          = "rbac/refused"
	checkUnused           = "rbac/unused"
)

// ChargedChecks lists the checks that a rule can charge in any run, so that a profile may skip them.
func ChargedChecks() []string {
	return []string{
		CheckBystanders, checkUnmatched, checkRequest, checkAnnotations, checkLargeInput, checkNeighbours, CheckQuietIdle, checkWritesPerChange,
		checkSlowRounds, checkPreserveMetadata, checkPreserveFields, checkPreserveRace, checkResidueDeleted, checkResidueUnmatched,
		checkResidueMarks, checkSecretWrites, checkSecretLogs, checkUnchanged, checkCatchUp, checkEventsIdle, checkEventsPerChange, checkRefused, checkUnused,
	}
}

// Finding is one broken rule, with the ledger entries that show it.
type Finding struct {
	// Rule is the family whose rule it breaks.
	Rule    string `json:"rule"`
	Message string `json:"message"`
	Object  Object `json:"object"`
	// Why says why the object is excluded.
	Why string `json:"why,omitempty"`
	// Allow is the profile entry that would permit the write.
	Allow string `json:"allow,omitempty"`
	// Sizes is the series that did not level off.
	Sizes []int `json:"sizes,omitempty"`
	// Fields are those that a loop changes, that were lost or left, or that differ; or the grants that were not used.
	Fields []string `json:"fields,omitempty"`
	// Fault names the injected fault that brought it out.
	Fault string `json:"fault,omitempty"`
	// Timeline holds the first and the last of Writes.
	Timeline []Event `json:"timeline"`
	Writes   int     `json:"writes"`

	Check   string `json:"-"`
	Warning bool   `json:"-"`
	// seq is the first entry that shows it, and of the copy that it is about, if any.
	seq int
	of  *history.Copy
}

// with completes a finding from the writes that show it.
func (f Finding) with(h *history.History, writes []*history.Write) Finding {
	f.Rule = cmp.Or(f.Rule, ledger.FamilyOf(f.Check))
	f.Timeline, f.Writes = timeline(h, writes), len(writes)
	if len(writes) > 0 {
		f.seq, f.of = writes[0].Seq, soleCopy(writes[0])
	}
	return f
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
	u, growth := conductOf(h).unrest(), slices.Concat(growthFindings(h), escalationFindings(h))
	grows := slices.ContainsFunc(growth, func(finding Finding) bool { return !u.waived[finding.Check] })
	findings := slices.Concat(scopeFindings(h), webhookFindings(h), requestFindings(h), annotationFindings(h), growth,
		u.findings(), u.preserveFindings(), u.residueFindings(), secretFindings(h),
		u.unchangedFindings(grows), catchUpFindings(h), u.refusedFindings(), unusedFindings(h))
	blameFaults(h, findings)
	return append(findings, trialFindings(h)...)
}

// operatorWrites leaves out neighbours, and callers whom the API server did not know.
func operatorWrites(h *history.History, writes []*history.Write) []*history.Write {
	own := make([]*history.Write, 0, len(writes))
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
	finding.Object = objectOf(c.h, w.Target.Ref)
	c.addAll([]*history.Write{w}, finding)
}

// addAll is add for a finding that names its own object.
func (c *collector) addAll(writes []*history.Write, finding Finding) {
	key := fmt.Sprint(finding.Check, finding.Warning, finding.Object)
	i, known := c.index[key]
	if !known {
		if c.index == nil {
			c.index = map[string]int{}
		}
		i, c.index[key] = len(c.findings), len(c.findings)
		c.findings, c.writes = append(c.findings, finding), append(c.writes, nil)
	}
	c.writes[i] = append(c.writes[i], writes...)
}

func (c *collector) done() []Finding {
	for i, finding := range c.findings {
		c.findings[i] = finding.with(c.h, c.writes[i])
	}
	return c.findings
}
