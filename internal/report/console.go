package report

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/judge"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
)

const (
	// failuresShown is how many causes are shown in full. Each further one gets a line.
	failuresShown = 12
	// acceptedShown is how many known causes get a line, and how many waived ones.
	acceptedShown = 5
)

// console writes the summary that ends a run's output.
type console struct {
	Report
	out      strings.Builder
	logShown bool
}

// Console gives what the run reached, then the causes, and then the verdict. A pass fits on one screen unless it is Verbose.
func Console(report Report, artifacts string) string {
	c := &console{Report: report}
	c.out.WriteString("\n")
	c.sayAll(c.ReachLines())
	c.failures()
	if c.Verbose {
		c.eachCheck()
	} else {
		c.warnings()
		c.accepted(judge.Known)
		c.accepted(judge.Waived)
		c.otherChecks()
	}
	c.comparison()
	c.sayAll(c.StaleLines())
	c.runAsAWhole()
	text := Printable(c.out.String())
	if c.Verdict == judge.Pass && !c.Verbose {
		text = "\n" + fitted(text)
	}
	return text + Printable(fmt.Sprintf("\nhandsoff: %s for %s in %.1f s (%s); reports in %s\n", upper(c.Verdict), c.Operator, c.Seconds, c.describeTally(), artifacts))
}

// The summary of a pass has room for so many lines above its verdict.
const passLines, passColumns = 9, 140

// fitted wraps long lines if there is room for that. Otherwise it cuts them, and then leaves out the last.
func fitted(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	var wrapped []string
	for _, line := range lines {
		wrapped = append(wrapped, wrap(line)...)
	}
	if len(wrapped) <= passLines {
		return strings.Join(wrapped, "\n") + "\n"
	}
	cut := lists.Map(lists.First(lines, passLines-1), func(line string) string {
		if parts := wrap(line); len(parts) > 1 {
			return parts[0] + " ..."
		}
		return line
	})
	return strings.Join(cut, "\n") + "\n--verbose and the reports have the rest\n"
}

// wrap breaks a line between words, and leaves room for a mark at its end. A long path stays whole, to be copied.
func wrap(line string) []string {
	const room = passColumns - len(" ...")
	if len(line) <= passColumns {
		return []string{line}
	}
	end := strings.LastIndexByte(line[:room], ' ')
	if end < room/2 {
		return []string{line}
	}
	return append([]string{line[:end]}, wrap("    "+strings.TrimSpace(line[end:]))...)
}

func upper(verdict judge.Verdict) string { return strings.ToUpper(string(verdict)) }

func (c *console) say(label, text string) {
	c.out.WriteString(strings.ToUpper(label) + " " + indent(text) + "\n")
}

func (c *console) sayAll(lines []Line) {
	for _, each := range lines {
		c.say(each.Label, each.Text)
	}
}

// failures also has every other cause in full, if that is asked for.
func (c *console) failures() {
	before := c.out.Len()
	for i, cause := range c.Causes {
		switch {
		case c.Verbose && c.isShown(cause), cause.Verdict == judge.Fail && i < failuresShown:
			c.out.WriteString("\n" + upper(cause.Verdict) + " " + c.showCause(cause))
		case cause.Verdict == judge.Fail:
			c.out.WriteString("\nFAIL " + checksOf(cause) + ": " + cause.ID + " " + cause.Says + "\n")
		}
	}
	for _, check := range c.OwnFailures() {
		c.out.WriteString("\nFAIL " + check.ID + ": " + c.Failure(check))
	}
	if c.out.Len() > before {
		c.out.WriteString("\n")
	}
}

// warnings gives one line to all the causes of a check.
func (c *console) warnings() {
	for checks, causes := range lists.GroupBy(c.causesWith(judge.Warn), checksOf) {
		text := checks + ": " + causes[0].Findings[0].Headline() + " (cause " + causes[0].ID
		if more := len(causes) - 1; more > 0 {
			text += fmt.Sprintf(", and %d more", more)
		}
		c.say("warn", text+")")
	}
	for _, check := range c.Checks {
		if check.Verdict == judge.Warn && len(check.Warnings) == 0 && !strings.HasPrefix(check.Summary, judge.FromBaseline) {
			c.say("warn", check.ID+": "+check.Summary)
		}
	}
}

func (c *console) accepted(verdict judge.Verdict) {
	causes := c.causesWith(verdict)
	for _, cause := range lists.First(causes, acceptedShown) {
		c.say(string(verdict), cause.ID+" "+withReasons(cause))
	}
	if more := len(causes) - acceptedShown; more > 0 {
		c.say(string(verdict), english.Plural(more, "more cause", "")+", which --verbose shows")
	}
}

// otherChecks has those with no verdict, and what the profile has switched off. Those that do not apply are only counted.
func (c *console) otherChecks() {
	var exceptions []string
	for _, check := range c.Checks {
		switch {
		case check.Summary == ledger.NotSelected:
		case check.Verdict == judge.Skip && check.SwitchedOff:
			c.say("skip", check.ID+": "+check.Summary)
		case (check.Verdict == judge.Inconclusive || check.Verdict == judge.Error) && check.Summary != c.Reason:
			c.say(string(check.Verdict), check.ID+": "+c.withLogOnce(check.Summary))
		}
		exceptions = lists.AppendNew(exceptions, exceptionsOf(check)...)
	}
	for _, exception := range exceptions {
		c.say("exception", exception)
	}
}

func exceptionsOf(check Check) []string {
	if check.Verdict == judge.Skip {
		return nil
	}
	return lists.Map(check.Exceptions, rule.Exception.String)
}

// withLogOnce cuts the operator's log from all summaries but the first, as many checks give up at the same time.
func (c *console) withLogOnce(summary string) string {
	before, _, hasLog := strings.Cut(summary, "\n"+c.Operator+"'s log ends:\n")
	if c.logShown {
		return before
	}
	c.logShown = hasLog
	return summary
}

func (c *console) eachCheck() {
	for _, check := range c.Checks {
		switch {
		case check.Summary == ledger.NotSelected:
		case check.Summary == c.Reason:
			continue
		case len(check.Findings) > 0:
			c.say("fail", check.ID+": "+check.Findings[0].Headline())
		default:
			c.say(string(check.Verdict), check.ID+": "+check.Summary)
		}
		for _, note := range check.Notes {
			c.out.WriteString(row("note", note))
		}
		for _, exception := range exceptionsOf(check) {
			c.out.WriteString(row("exception", exception))
		}
	}
}

func (c *console) comparison() {
	if c.Baseline == nil {
		return
	}
	figures := lists.Map(c.Figures(), func(each Figure) string { return fmt.Sprintf("%s %s (was %s)", each.Name, each.Now, each.Was) })
	c.say("baseline", c.Baseline.File+": "+strings.Join(figures, ", "))
}

func (c *console) runAsAWhole() {
	if c.Reason != "" {
		affected := c.idsOf(func(check Check) bool { return check.Summary == c.Reason && check.Verdict != judge.Fail })
		fmt.Fprintf(&c.out, "NO VERDICT: %s\n%s", indent(c.Reason), row("affects", strings.Join(affected, ", ")))
	}
	for _, step := range c.Chores {
		// A cluster that is left behind must be told of, whatever else went wrong.
		if step.Verdict == judge.Error && step.Summary != c.Reason {
			c.say("error", step.ID+": "+step.Summary)
		}
	}
	for _, note := range c.Notes {
		c.say("note", note)
	}
}
