package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/docs"
	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// examples is how many further findings are named.
const examples = 3

// Failure words why a check failed, for its JUnit case and its spec.
func (r Report) Failure(check Check) string {
	if len(check.Findings) == 0 {
		return Printable(indent(check.Summary)) + "\n"
	}
	text := r.showFindings(check.ID, check.Findings, check.FindingCount)
	for _, cause := range r.Causes {
		if slices.ContainsFunc(check.Findings, func(finding rule.Finding) bool { return slices.Contains(finding.Causes, cause.ID) }) {
			text += causeRows(cause)
		}
	}
	return Printable(text)
}

// Accepted has a line for each of a check's causes that is known or waived.
func (r Report) Accepted(check Check) string {
	var lines []string
	for _, cause := range r.Causes {
		if (cause.Verdict == judge.Known || cause.Verdict == judge.Waived) && slices.Contains(cause.Checks, check.ID) {
			lines = append(lines, string(cause.Verdict)+": "+cause.ID+" "+withReasons(cause))
		}
	}
	return Printable(strings.Join(lines, "\n"))
}

func withReasons(cause judge.Cause) string {
	return strings.Join(append([]string{cause.Says}, cause.Reasons...), "; ")
}

// showCause is failure for a cause. It is worded to follow a verdict.
func (r Report) showCause(cause judge.Cause) string {
	text := checksOf(cause) + ": " + r.showFindings(cause.Findings[0].Check, cause.Findings, cause.FindingCount)
	if len(cause.Checks) > 1 {
		text += row("checks", strings.Join(cause.Checks, ", "))
	}
	return text + causeRows(cause)
}

// checksOf names the check of a cause's first finding, and counts the others.
func checksOf(cause judge.Cause) string {
	if more := len(cause.Checks) - 1; more > 0 {
		return cause.Findings[0].Check + " and " + english.Plural(more, "more check", "")
	}
	return cause.Findings[0].Check
}

// fixFor takes that of the rule which the cause breaks, rather than of the situation that brought it out.
func fixFor(cause judge.Cause) string {
	return cmp.Or(docs.Fix(cause.Rule), docs.Fix(cause.Checks[0]))
}

func causeRows(cause judge.Cause) string {
	text := row("cause", cause.ID+" "+cause.Says) + row("baseline", cause.InBaseline) + row("to fix it", fixFor(cause))
	for _, waiver := range cause.Waivers {
		text += row("to waive it", "- "+waiver)
	}
	return text + row("waived", strings.Join(cause.Reasons, "; "))
}

// showFindings shows the first in full, and names a few more.
func (r Report) showFindings(check string, findings []rule.Finding, count int) string {
	first := findings[0]
	text := first.Headline() + "\n" + row("why excluded", first.Why) + row("sizes", sizes(first.Sizes))
	text += row("fields", rule.FirstFew(rule.FieldNames(first.Fields)))
	text += block("stack", strings.Join(first.Stack, "\n"))
	for i, input := range first.Inputs {
		text += block(fmt.Sprintf("input %d of %d", i+1, len(first.Inputs)), input)
	}
	for i, event := range first.Timeline {
		if hidden := first.Writes - len(first.Timeline); hidden > 0 && i == rule.TimelineHead {
			text += "  ... " + english.Plural(hidden, "more write", "") + "\n"
		}
		text += "  " + describe(event) + "\n"
	}

	if more := count - 1; more > 0 {
		var names []string
		for _, finding := range findings[1:min(len(findings), 1+examples)] {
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
	return text + row("rerun", r.rerun(check, first))
}

// rerun is the command that gives a finding again.
func (r Report) rerun(check string, finding rule.Finding) string {
	words := slices.Concat([]string{"handsoff", "run", "-f", r.Profile}, r.Flags)
	if r.Baseline != nil {
		words = append(words, "--baseline", r.Baseline.File)
	}
	words = append(words, "--only", check)
	if finding.Fault != "" {
		words = append(words, "--seed", fmt.Sprint(r.Seed), "--fault", finding.Fault)
	}
	return shellescape.QuoteCommand(words)
}

func describe(event rule.Event) string {
	if event.Status == 0 {
		return event.Verb + "  " + event.Effect
	}
	text := fmt.Sprintf("%s  %s %s -> %d  %s", event.When(), event.Verb, policy.Bytes(event.Bytes), event.Status, event.Effect)
	if event.Writer != "" {
		text += " (by " + event.Writer + ")"
	}
	return text
}

func sizes(series []int) string {
	const shown = 3
	words := lists.Map(series, formatBytes)
	if len(words) > 2*shown {
		words = slices.Concat(words[:shown], []string{"..."}, words[len(words)-shown:])
	}
	return strings.Join(words, "; ")
}

func formatBytes(size int) string { return policy.Bytes(size).String() }

func row(label, text string) string {
	if text == "" {
		return ""
	}
	return fmt.Sprintf("  %-12s  %s\n", label, indent(text))
}

// block is a row whose lines keep their alignment, so that YAML can be copied from it.
func block(label, text string) string {
	if text == "" {
		return ""
	}
	return "  " + label + indent("\n"+strings.TrimSpace(text)) + "\n"
}

func indent(text string) string { return strings.ReplaceAll(text, "\n", "\n    ") }
