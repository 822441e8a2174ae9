package proposal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/handsoff-e2e/handsoff/internal/base/newfile"
	"github.com/handsoff-e2e/handsoff/internal/base/yamltext"
	"github.com/handsoff-e2e/handsoff/internal/commands/init/probe"
	"github.com/handsoff-e2e/handsoff/internal/commands/validate"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/report"
)

// summary says what was written, and what is left for the user to do.
func (p *Proposal) summary(files []newfile.File, text, run string) string {
	var out strings.Builder
	for _, file := range slices.Backward(files) {
		fmt.Fprintf(&out, "wrote %s\n", file.Path)
	}
	p.noteWatches()
	if len(p.operator.command) > 0 && p.servesWebhooks() && !strings.Contains(strings.Join(p.operator.command, " "), profile.WebhookPortVariable) {
		p.note("its webhooks listen on the port that they have in its pod, so runs on one machine have to take turns; "+
			"if it has a setting for that, give it %s", profile.WebhookPortVariable)
	}
	for _, note := range p.notes {
		fmt.Fprintf(&out, "NOTE %s\n", strings.ReplaceAll(note, "\n", "\n    "))
	}
	out.WriteString("\nNext:\n")
	for _, step := range append(p.edits(strings.Split(text, "\n")), run) {
		fmt.Fprintf(&out, "  %s\n", step)
	}
	return report.Printable(out.String())
}

// noteWatches has one line for all that are off for one reason.
func (p *Proposal) noteWatches() {
	var reasons []string
	kinds := map[string][]string{}
	for _, each := range p.watches {
		switch {
		case each.isOff() && kinds[each.whyOff] == nil:
			reasons = append(reasons, each.whyOff)
		case !each.isOff() && each.Progress == probe.Unreachable:
			p.note("a %s gets to no working state, as %s; a run judges the work up to there", each.kind.Kind, each.Why)
		}
		kinds[each.whyOff] = append(kinds[each.whyOff], each.kind.Kind)
	}
	for _, why := range reasons {
		p.note("%s %s commented out, as %s", english.OxfordWordSeries(kinds[why], "and"), english.PluralWord(len(kinds[why]), "is", "are"), why)
	}
}

func (p *Proposal) edits(lines []string) (steps []string) {
	// Each place is looked for after the one before.
	at := 0
	place := func(prefix string) string {
		at += 1 + slices.IndexFunc(lines[at:], func(line string) bool { return strings.HasPrefix(line, prefix) })
		return fmt.Sprintf("%s:%d: ", p.Profile, at)
	}
	if p.operator.isUnknown() {
		steps = append(steps, place("  command: ")+"say how to run the operator. Or remove the file, and have it filled in: handsoff init -- COMMAND")
	} else if _, err := validate.Load(p.Profile, profile.Options{}); err != nil {
		steps = append(steps, "mend "+err.Error())
	}
	if servers := p.otherWebhookServers(); len(servers) > 0 {
		steps = append(steps, place(neighboursExample)+"to have the webhooks of "+strings.Join(servers, " and ")+", say how to run that")
	}

	for _, each := range p.watches {
		if each.isOff() {
			continue
		}
		entry := place("  - sample: " + yamltext.Scalar(p.fromProfile(each.sample)))
		switch kind := each.kind.Kind; {
		case !p.wasTried && len(p.project.Controllers) == 0:
			steps = append(steps, entry+"name an object that it acts on", place("    "+filterExample)+"say which objects it claims to act on")
		case each.Progress == probe.Refused:
			steps = append(steps, entry+"mend this sample: "+each.Why)
		case each.Progress == probe.Stuck:
			steps = append(steps, entry+"this "+kind+" did not reach a working state; mend the sample, give its `pods` their part, or name the state under `ready`: "+each.Why)
		case p.wasTried && each.Progress == probe.Ignored:
			steps = append(steps, entry+"it wrote nothing for this "+kind+"; give the filter that its code tests, edit the sample, or say `passive: true`")
		case len(clausesOf(each.filter)) == 0:
			steps = append(steps, place("    "+filterExample)+"say which "+kind+" objects it claims to act on, unless that is all of them")
		}
	}
	return steps
}
