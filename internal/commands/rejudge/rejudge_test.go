package rejudge

import (
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/ledgertest"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
	"github.com/handsoff-e2e/handsoff/internal/report"
)

const (
	// allowed is all that the stored run needs to pass.
	allowed  = "allow: [{resource: namespaces, verbs: [patch]}]\n"
	ownPace  = "limits: {window: 1s, edits: 6}\n"
	oneWatch = "watches: [{sample: configmap.yaml}]\n"
)

func stored(t *testing.T) *history.History {
	h, err := history.Load(ledgertest.Reader(ledgertest.Format1(t)))
	NewWithT(t).Expect(err).To(Succeed())
	return h
}

func profileOf(t *testing.T, text string) Terms {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"my.yaml": text, "configmap.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}", "pod.yaml": "{apiVersion: v1, kind: Pod, metadata: {name: a}}",
	} {
		NewWithT(t).Expect(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644)).To(Succeed())
	}
	return Terms{Profile: filepath.Join(dir, "my.yaml")}
}

func judged(t *testing.T, h *history.History, terms Terms) judge.Judgement {
	NewWithT(t).Expect(Apply(h, terms)).To(Succeed())
	return judge.Judge(h)
}

func TestAProfileChangesTheVerdictOnlyAsFarAsTheRunShows(t *testing.T) {
	for name, c := range map[string]struct {
		profile string
		verdict judge.Verdict
		says    string
	}{
		"an allow entry":           {allowed, judge.Pass, "the run's own verdict was fail"},
		"a whole profile":          {allowed + ownPace + oneWatch, judge.Pass, "judged again with the limits and exceptions of"},
		"a shorter window":         {allowed + "limits: {window: 100ms}", judge.Pass, "the run's own pace stands: 6 edits, a window of 1s"},
		"a longer window":          {allowed + "limits: {window: 2s}", judge.Inconclusive, "limits.window is 2s, and the run watched for 1s"},
		"more edits":               {allowed + "limits: {edits: 7}", judge.Inconclusive, "limits.edits is 7, and the run had 6"},
		"the default window":       {allowed + oneWatch, judge.Inconclusive, "limits.window is 5s"},
		"a watch's longer window":  {allowed + ownPace + "watches: [{sample: configmap.yaml, limits: {window: 1m}}]", judge.Inconclusive, "limits.window is 1m0s"},
		"a finding and more edits": {"limits: {edits: 7}", judge.Fail, "limits.edits is 7"},
		"a resource's limit":       {allowed + "limits: {resources: {configmaps: {patchBytes: 56}}}", judge.Fail, "judged again"},
		"a watch's limit":          {allowed + ownPace + "watches: [{sample: configmap.yaml, limits: {updateBytes: 779}}]", judge.Fail, "judged again"},
	} {
		t.Run(name, func(t *testing.T) {
			g, h := NewWithT(t), stored(t)
			judgement := judged(t, h, profileOf(t, c.profile))
			g.Expect(judgement.Verdict).To(Equal(c.verdict))
			g.Expect(append(judgement.Notes, judgement.Reason)).To(ContainElement(ContainSubstring(c.says)))
			g.Expect(h.Policy.Pace(0)).To(Equal(stored(t).Policy.Pace(0)))
		})
	}
}

func TestTheRunsOwnProfileChangesNothing(t *testing.T) {
	NewWithT(t).Expect(judged(t, stored(t), profileOf(t, ownPace+oneWatch))).To(Equal(judge.Judge(stored(t))))
}

func TestAFlagBeatsTheLimitsOfAWatchAndOfAResource(t *testing.T) {
	const roomy = "patchBytes: 1Mi, resources: {configmaps: {patchBytes: 1Mi}}"
	terms := profileOf(t, allowed+"limits: {window: 1s, edits: 6, "+roomy+"}\nwatches: [{sample: configmap.yaml, limits: {"+roomy+"}}]")
	for limit, want := range map[policy.Bytes]judge.Verdict{56: judge.Fail, 57: judge.Pass} {
		terms.Sizes.PatchBytes = limit
		NewWithT(t).Expect(judged(t, stored(t), terms).Verdict).To(Equal(want), "at %s", limit)
	}
}

func TestAProfileThatDoesNotFitIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"watches: [{sample: pod.yaml}]":   "my.yaml: it watches [Pod], and the run watched [ConfigMap]",
		"\nlimits: {patchByte: 1}":        `my.yaml:2: limits: unknown key "patchByte"`,
		"allow: [{resource: Namespace}]":  "my.yaml:1: allow[0].resource",
		"watches: [{sample: absent.yml}]": "my.yaml:1: watches[0].sample",
		"# nothing":                       "my.yaml: a profile is one document",
	} {
		NewWithT(t).Expect(Apply(stored(t), profileOf(t, text))).To(MatchError(ContainSubstring(want)))
	}
}

func TestLooserTermsDoNotPassAWriteThatTheRecorderHeldBack(t *testing.T) {
	h := stored(t)
	h.Cluster.Shared = true
	h.Writes[0].Response = ledger.Response{Status: http.StatusForbidden, Message: "handsoff keeps this write from an object that the run did not make"}
	NewWithT(t).Expect(judged(t, h, profileOf(t, allowed))).To(And(
		HaveField("Verdict", judge.Inconclusive), HaveField("Reason", ContainSubstring("shared cluster"))))
}

func TestARunPassesUnderItsOwnReport(t *testing.T) {
	h := stored(t)
	own := Terms{Earlier: &report.Earlier{Report: report.Last(h)}}
	NewWithT(t).Expect(judged(t, h, own).Verdict).To(Equal(judge.Pass))
}

func TestASharedClustersRunCannotShowWhatItAllowed(t *testing.T) {
	h := stored(t)
	h.Cluster.Shared, h.Policy.Allow = true, []policy.Allow{{Resource: "secrets"}}
	NewWithT(t).Expect(judged(t, h, profileOf(t, allowed))).To(And(
		HaveField("Verdict", judge.Inconclusive), HaveField("Reason", ContainSubstring("shared cluster"))))
}

func TestNoPartOfALedgerPasses(t *testing.T) {
	g, text := NewWithT(t), ledgertest.Format1(t)
	h, reader := history.New(), ledgertest.Reader(text)
	for entry, err := reader.Next(); !errors.Is(err, io.EOF); entry, err = reader.Next() {
		g.Expect(err).To(Succeed())
		g.Expect(judge.Judge(h).Verdict).To(Equal(judge.Error), "before line %d", entry.Seq)
		h.Add(entry)
		h.Policy.Allow = []policy.Allow{{Resource: "namespaces"}}
	}
	g.Expect(judge.Judge(h).Verdict).To(Equal(judge.Pass))

	for _, torn := range []string{text[:len(text)/2], strings.TrimSuffix(text, "}\n"), text + `{"seq":662,"at":1,"request":{"verb":"del`} {
		h, err := history.Load(ledgertest.Reader(torn))
		g.Expect(err).To(Succeed())
		g.Expect(judged(t, h, profileOf(t, allowed))).To(And(HaveField("Verdict", judge.Error), HaveField("Reason", ContainSubstring("ends in half a line"))))
	}
}

func TestACheckWithoutItsRuleIsInconclusive(t *testing.T) {
	for id, want := range map[string]judge.Verdict{"scope/future": judge.Inconclusive, "mine/own": judge.Pass} {
		h := stored(t)
		var known []string
		for _, check := range h.Checks {
			known = append(known, check.ID)
		}
		h.Checks = append(h.Checks, ledger.Check{ID: id})
		h.Add(ledger.Entry{Seq: 662, Evidence: &ledger.Evidence{Check: id}})
		h.Add(ledger.Entry{Seq: 663, Remark: &ledger.Remark{Check: id, Kind: ledger.Ended}})
		DoubtUnknownChecks(h, known)
		NewWithT(t).Expect(judged(t, h, profileOf(t, allowed)).Verdict).To(Equal(want), id)
	}
}
