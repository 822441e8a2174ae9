package report

import (
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/framework/internal/judge"
	"github.com/handsoff-e2e/handsoff/framework/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
)

// examples is how many of a check's further findings are named.
const examples = 3

// Console is the summary that ends a run's output.
func Console(report Report, artifacts string) string {
	var out strings.Builder
	out.WriteString("\n")
	for _, refused := range report.Refused {
		out.WriteString("REFUSED " + indent(refused) + "\n")
	}
	counts := map[judge.Verdict]int{}
	var shareReason []string
	for _, check := range report.Checks {
		if check.Summary != ledger.NotSelected {
			counts[check.Verdict]++
		}
		switch label := strings.ToUpper(string(check.Verdict)) + " " + check.ID + ": "; {
		case check.Verdict == judge.Fail:
			out.WriteString(label + report.failure(check) + "\n")
		case check.Summary == ledger.NotSelected:
		case check.Summary == report.Reason:
			shareReason = append(shareReason, check.ID)
			continue
		default:
			out.WriteString(label + indent(check.Summary) + "\n")
		}
		for _, note := range check.Notes {
			out.WriteString(row("note", note))
		}
		for _, exception := range check.Exceptions {
			if check.Verdict != judge.Skip {
				out.WriteString(row("exception", exception.String()))
			}
		}
	}
	if report.Reason != "" {
		fmt.Fprintf(&out, "NO VERDICT: %s\n%s", indent(report.Reason), row("affects", strings.Join(shareReason, ", ")))
	}
	for _, step := range report.Chores {
		// A cluster that is left behind must be told of, whatever else went wrong.
		if step.Verdict == judge.Error && step.Summary != report.Reason {
			out.WriteString("ERROR " + step.ID + ": " + indent(step.Summary) + "\n")
		}
	}
	for _, note := range report.Notes {
		out.WriteString("NOTE " + indent(note) + "\n")
	}
	if !report.isV2 && report.Cluster != "" {
		out.WriteString("NOTE `apiVersion: handsoff/v2` would add a simulated node, wait for the working state, and confirm findings that rest on timing\n")
	}

	var tally []string
	for _, verdict := range []judge.Verdict{judge.Fail, judge.Error, judge.Inconclusive, judge.Warn, judge.Pass, judge.Skip} {
		if counts[verdict] > 0 {
			tally = append(tally, fmt.Sprintf("%d %s", counts[verdict], verdict))
		}
	}
	fmt.Fprintf(&out, "\nhandsoff: %s for %s in %.1f s (%s); reports in %s\n",
		strings.ToUpper(string(report.Verdict)), report.Operator, report.Seconds, strings.Join(tally, ", "), artifacts)
	return Printable(out.String())
}

// FindingsOf words what a check is charged with so far, or returns "".
func FindingsOf(h *history.History, id string) string {
	if !slices.ContainsFunc(judge.Findings(h), func(finding rule.Finding) bool { return finding.Check == id && !finding.Warning }) {
		return ""
	}
	report := New(h)
	i := slices.IndexFunc(report.Checks, func(check Check) bool { return check.ID == id })
	if i < 0 || report.Checks[i].FindingCount == 0 {
		return ""
	}
	return report.Failure(report.Checks[i])
}

// Failure words why a check failed, as the console does.
func (r Report) Failure(check Check) string { return Printable(r.failure(check)) }

// failure shows the first finding in full, and names a few more.
func (r Report) failure(check Check) string {
	if len(check.Findings) == 0 {
		return indent(check.Summary) + "\n"
	}
	first := check.Findings[0]
	text := first.Headline() + "\n" + row("why excluded", first.Why) + row("sizes", sizes(first.Sizes)) + row("fields", strings.Join(first.Fields, ", "))
	for i, event := range first.Timeline {
		if hidden := first.Writes - len(first.Timeline); hidden > 0 && i == rule.TimelineHead {
			text += "  ... " + english.Plural(hidden, "more write", "") + "\n"
		}
		text += "  " + describe(event) + "\n"
	}

	if more := check.FindingCount - 1; more > 0 {
		var names []string
		for _, finding := range check.Findings[1:min(len(check.Findings), 1+examples)] {
			if finding.Rule == "rbac" {
				names = append(names, finding.Headline())
			} else {
				names = append(names, finding.Object.String())
			}
		}
		if more > examples {
			names = append(names, "...")
		}
		text += row(fmt.Sprintf("and %d more", more), strings.Join(names, ", "))
	}
	if first.Allow != "" {
		text += row("to allow it", first.AllowKey+": ["+first.Allow+"]")
	}
	if len(first.Timeline) > 0 {
		text += row("evidence", fmt.Sprintf("ledger.jsonl:%d, logs/%s.log", first.Timeline[0].Ledger, r.Operator))
	}
	return text + row("rerun", r.rerun(check))
}

// rerun is the command that gives a check's first finding again.
func (r Report) rerun(check Check) string {
	words := slices.Concat([]string{"handsoff", "run", "-f", r.Profile}, r.Flags, []string{"--only", check.ID})
	if len(check.Findings) > 0 && check.Findings[0].Fault != "" {
		words = append(words, "--seed", fmt.Sprint(r.Seed), "--fault", check.Findings[0].Fault)
	}
	return shellescape.QuoteCommand(words)
}

func describe(event rule.Event) string {
	if event.Status == 0 {
		return event.Verb + "  " + event.Effect
	}
	text := fmt.Sprintf("%+.3fs  %s %s -> %d  %s", event.Seconds, event.Verb, policy.Bytes(event.Bytes), event.Status, event.Effect)
	if event.Writer != "" {
		text += " (by " + event.Writer + ")"
	}
	return text
}

func sizes(series []int) string {
	const shown = 3
	words := make([]string, len(series))
	for i, size := range series {
		words[i] = policy.Bytes(size).String()
	}
	if len(words) > 2*shown {
		words = slices.Concat(words[:shown], []string{"..."}, words[len(words)-shown:])
	}
	return strings.Join(words, "; ")
}

func row(label, text string) string {
	if text == "" {
		return ""
	}
	return fmt.Sprintf("  %-12s  %s\n", label, indent(text))
}

func indent(text string) string { return strings.ReplaceAll(text, "\n", "\n    ") }
