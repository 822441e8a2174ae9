package proposal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/newfile"
	"github.com/handsoff-e2e/handsoff/internal/base/yamltext"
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
	for _, each := range p.watches {
		if each.isOff() {
			p.note("the watch of %s is commented out, as %s", each.kind.Kind, each.whyOff)
		}
	}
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
		case !p.WantsTrial() && len(p.project.Controllers) == 0:
			steps = append(steps, entry+"name an object that it acts on", place("    "+filterExample)+"say which objects it claims to act on")
		case each.ignored:
			steps = append(steps, entry+"it wrote nothing for this "+kind+"; give the filter that its code tests, edit the sample, or say `passive: true`")
		case len(clausesOf(each.filter)) == 0:
			steps = append(steps, place("    "+filterExample)+"say which "+kind+" objects it claims to act on, unless that is all of them")
		}
	}
	return steps
}
