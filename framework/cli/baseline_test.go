package cli

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/ledger/ledgertest"
)

func saveFile(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	NewWithT(t).Expect(os.WriteFile(path, []byte(text), 0o644)).To(Succeed())
	return path
}

// reportOf judges a ledger, and returns its folder and its report.json.
func reportOf(t *testing.T, ledger string) (dir, report string) {
	dir = ledgertest.Save(t, ledger)
	callReport(dir)
	text, err := os.ReadFile(filepath.Join(dir, "report.json"))
	NewWithT(t).Expect(err).To(Succeed())
	return dir, string(text)
}

func TestABaselineLetsOnlyItsOwnCausesPass(t *testing.T) {
	g := NewWithT(t)
	dir, text := reportOf(t, ledgertest.Format1(t))
	baseline := "--baseline=" + saveFile(t, "known.json", text)
	code, output := callReport(dir, baseline)
	g.Expect(code).To(Equal(0))
	g.Expect(output).To(And(
		MatchRegexp(`KNOWN \w{8} out of scope: patch of Namespace \(label demo/in-use\)`),
		ContainSubstring("largest patch 57 B (was 57 B)"), Not(ContainSubstring("PASS size")),
	))
	g.Expect(os.ReadFile(filepath.Join(dir, "junit_handsoff.xml"))).To(And(ContainSubstring(`failures="0"`), ContainSubstring("known: ")))
	expectReport(t, 0, "PASS size/growth: level over", dir, baseline, "--verbose")

	// Only a check that was selected can show that a cause is gone.
	changes := strings.NewReplacer("demo~1in-use", "demo~1taken", `"scope/bystanders","kind":"skipped"`, `"scope/bystanders","kind":"note"`)
	other := ledgertest.Save(t, changes.Replace(ledgertest.Format1(t)))
	expectReport(t, 1, "patch of Namespace (label demo/taken)", other, baseline)
	expectReport(t, 1, "(label demo/in-use); a check that was not selected", other, baseline)
}

func TestABadBaselineIsRefusedWithTheCause(t *testing.T) {
	ledger := ledgertest.Format1(t)
	dir, text := reportOf(t, ledger)
	_, unfinished := reportOf(t, ledger[:len(ledger)/2])
	const limit = `{"seq":9,"at":9,"remark":{"kind":"missing","text":"the run reached its limit of 5s"}}`
	_, atItsLimit := reportOf(t, regexp.MustCompile(`\{"seq":9,.*`).ReplaceAllString(ledger, limit))
	huge, pipe := saveFile(t, "huge.json", text), filepath.Join(t.TempDir(), "pipe")
	NewWithT(t).Expect(errors.Join(os.Truncate(huge, 3<<30), syscall.Mkfifo(pipe, 0o600))).To(Succeed())
	for says, path := range map[string]string{
		"cut short: the run reached its limit":   saveFile(t, "b.json", atItsLimit),
		"huge.json: this file is larger than":    huge,
		"pipe: this is a pipe":                   pipe,
		"absent.json: no such file":              filepath.Join(dir, "absent.json"),
		"it is a folder":                         dir,
		"it is empty":                            saveFile(t, "b.json", ""),
		"it is cut short, after 100 bytes":       saveFile(t, "b.json", text[:100]),
		"its run was cut short":                  saveFile(t, "b.json", unfinished),
		"it is not the report.json of a run":     filepath.Join(dir, "metadata.json"),
		"of a run: invalid character '<'":        filepath.Join(dir, "junit_handsoff.xml"),
		"an earlier handsoff wrote it":           saveFile(t, "b.json", `{"version": 1, "verdict": "fail", "operator": "faulty"}`),
		"it has format 2":                        saveFile(t, "b.json", `{"version": 2, "verdict": "fail"}`),
		`on "other", and this operator is "faul`: saveFile(t, "b.json", strings.Replace(text, `"operator": "faulty"`, `"operator": "other"`, 1)),
		"an operator for Widget":                 saveFile(t, "b.json", strings.ReplaceAll(text, `"ConfigMap"`, `"Widget"`)),
	} {
		expectReport(t, 2, says, dir, "--baseline", path)
	}
	NewWithT(t).Expect(os.ReadFile(filepath.Join(dir, "report.json"))).To(BeEquivalentTo(text))
}

func TestABaselineThatAnEditorSavedReadsTheSame(t *testing.T) {
	dir, text := reportOf(t, ledgertest.Format1(t))
	saved := "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	expectReport(t, 0, "KNOWN ", dir, "--baseline", saveFile(t, "known.json", saved))
}

func TestAMaskedCredentialInAKeyMatchesItsOwnBaseline(t *testing.T) {
	const alias = "maskedrntbwzwbqxqn"
	dir, text := reportOf(t, strings.ReplaceAll(ledgertest.Format1(t), "demo~1in-use", "demo~1"+alias))
	// The live run judges the credential itself. It is masked in the signature unless it looks generated.
	for _, live := range []string{text, strings.ReplaceAll(text, "demo~1#", "demo~1"+alias)} {
		expectReport(t, 0, "(label demo/#)", dir, "--baseline", saveFile(t, "known.json", live))
	}
}

func TestARetryDoesNotTurnANewCauseGreen(t *testing.T) {
	g := NewWithT(t)
	known, text := reportOf(t, ledgertest.Format1(t))
	changed := ledgertest.Save(t, strings.ReplaceAll(ledgertest.Format1(t), "demo~1in-use", "demo~1taken"))
	expectReport(t, 1, "demo/taken", changed, "--baseline", saveFile(t, "known.json", text))
	link := filepath.Join(t.TempDir(), "link.json")
	g.Expect(os.Symlink(filepath.Join(changed, "report.json"), link)).To(Succeed())
	expectReport(t, 2, "a retry would know every new cause", changed, "--baseline", link)

	out := filepath.Dir(saveFile(t, "report.json", text))
	expectReport(t, 2, "a retry would know", changed, "--baseline", filepath.Join(out, "report.json"), "--artifacts", out)
	g.Expect(os.ReadFile(filepath.Join(out, "report.json"))).To(BeEquivalentTo(text))

	// With no other baseline, nothing is new.
	expectReport(t, 0, "KNOWN ", known, "--baseline", filepath.Join(known, "report.json"))
}

func TestAKindOfWriteThatIsGoneIsPointedOut(t *testing.T) {
	g := NewWithT(t)
	dir, text := reportOf(t, ledgertest.Format1(t))
	withWrites := func(entry string) string {
		return saveFile(t, "known.json", strings.Replace(text, `"writes": [`, `"writes": [`+entry+",", 1))
	}
	const pods, gone = `"verb": "patch", "kind": "Pod", "target": "child"`, "GONE patch of child Pod: 266 in the baseline, and none"
	expectReport(t, 0, gone, dir, "--baseline", withWrites(`{`+pods+`, "count": 266}`))
	for _, file := range []string{"report.html", "summary.md"} {
		g.Expect(os.ReadFile(filepath.Join(dir, file))).To(ContainSubstring("patch of child Pod: 266 in the baseline"))
	}
	expectReport(t, 0, gone, dir, "--baseline", withWrites(`{`+pods+`, "count": 266, "checks": ["scope/created"]}`))
	for why, baseline := range map[string]string{
		"the same run":               saveFile(t, "known.json", text),
		"a single write":             withWrites(`{` + pods + `, "count": 1}`),
		"its check has not been run": withWrites(`{` + pods + `, "count": 266, "checks": ["scope/deleted"]}`),
	} {
		_, output := callReport(dir, "--baseline", baseline)
		g.Expect(output).To(And(ContainSubstring("KNOWN "), Not(ContainSubstring("GONE "))), why)
	}
}

func TestThePrintedWaiverNeedsOnlyItsReason(t *testing.T) {
	dir := ledgertest.Save(t, ledgertest.Format1(t))
	_, output := callReport(dir)
	profile := "waivers:\n" + regexp.MustCompile(`to waive it +(.*)`).FindStringSubmatch(output)[1] + "\n"
	expectReport(t, 2, "my.yaml:2: waivers[0]: a waiver needs a reason", dir, "-f", saveFile(t, "my.yaml", profile))

	profile = strings.Replace(profile, `reason: ""`, "reason: it labels its namespaces", 1) + "- {check: size, kind: Pod, reason: stale}"
	path := saveFile(t, "my.yaml", profile)
	expectReport(t, 0, "(label demo/in-use); it labels its namespaces", dir, "-f", path)
	expectReport(t, 0, `UNUSED this waiver matched nothing in the checks that were selected: {check: size, kind: Pod, reason: "stale"}`, dir, "-f", path)

	// A baseline must not keep a waiver alive.
	expectReport(t, 1, "FAIL scope/bystanders", dir, "--baseline", filepath.Join(dir, "report.json"))
}

func TestABadWaiverIsRefusedWithTheCause(t *testing.T) {
	dir := ledgertest.Save(t, ledgertest.Format1(t))
	for profile, says := range map[string]string{
		"waivers: [{kind: Pod, reason: r}]":                                           "a waiver needs `check`",
		"waivers: [{check: scop, kind: Pod, reason: r}]":                              `unknown check "scop"`,
		"waivers: [{check: scope, reason: r}]":                                        "`skip` is for a whole check",
		"waivers: [{check: scope, kind: Pod/status, reason: r}]":                      "name one kind",
		"waivers: [{check: scope, verbs: [write], reason: r}]":                        `"write" is not a verb`,
		"waivers: [{check: scope, kind: Pod, target: kid, reason: r}]":                `"kid" is not a target`,
		"waivers: [{check: scope, fields: [metadata.labels], reason: r}]":             "is not a JSON pointer",
		"waivers: [{check: scope, kind: Pod, fields: [], reason: r}]":                 "the list is empty",
		"waivers: [{check: scope, fields: [/spec], changesNothing: true, reason: r}]": "has no `fields`",
		"waivers: [{check: scope, kinds: [Pod, apps/Job], reason: r}]":                "kinds[1]: name one kind",
		"waivers: [{check: scope, kind: Pod, kinds: [Job], reason: r}]":               "`kind` or `kinds`, not both",
		"waivers: [{check: scope, kind: Pod, roles: [decoys], reason: r}]":            `"decoys" is not a role`,
		"waivers: [{check: scope, kind: Pod, roles: [], reason: r}]":                  "the list is empty",
		"waivers: [{check: quiet, kind: Pod, upTo: 0, reason: r}]":                    "upTo: it must be at least 1",
		"failOn: [residue/mark]":                                                      `failOn[0]: unknown check "residue/mark"`,
	} {
		expectReport(t, 2, says, dir, "-f", saveFile(t, "my.yaml", profile))
	}
}
