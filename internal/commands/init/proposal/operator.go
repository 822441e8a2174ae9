package proposal

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/internal/commands/init/project"
	"github.com/handsoff-e2e/handsoff/internal/profile"
)

// placeholder stands for a command that only the user knows.
const placeholder = "./bin/my-operator"

// operator has no command if it runs only from its image. Its paths are from the profile's folder.
type operator struct {
	name           string
	build, command []string
	env            map[string]string
}

func (o operator) isUnknown() bool { return slices.Equal(o.command, []string{placeholder}) }

var electionOn = regexp.MustCompile(`^--?(enable-)?leader-elect(ion)?(=true)?$`)

// electionFlag returns the place of the word that switches leader election on, or -1.
func (o operator) electionFlag() int { return slices.IndexFunc(o.command, electionOn.MatchString) }

func (p *Proposal) chooseOperator() error {
	found := p.project
	p.operator = operator{name: found.Name, env: map[string]string{}}
	if found.Program != nil && found.Program.Mentions(project.WebhookSwitch) && !p.servesWebhooks() {
		// Nothing would give it a certificate.
		p.operator.env[project.WebhookSwitch] = "false"
	}
	switch {
	case len(p.Command) > 0:
		return p.takeCommand()
	case found.Program != nil:
		binary := p.builtBinary()
		p.operator.build, p.operator.command = p.goBuild(binary), []string{withSlash(p.fromProfile(binary))}
		p.addProjectArguments()
	case p.Try:
		return yamlfile.CommandLine.Errorf("--try needs a project in Go; give the operator's command after -- instead")
	case found.Install == nil || found.Install.Name == "":
		p.operator.command = []string{placeholder}
	}
	return nil
}

func (p *Proposal) servesWebhooks() bool {
	return p.project.Install != nil && p.project.Install.ServesWebhooks
}

// builtBinary is where the project's own build would put it.
func (p *Proposal) builtBinary() string {
	name := p.project.Name
	if p.project.IsScaffolded {
		name = "manager"
	}
	return filepath.Join(p.project.Root, "bin", name)
}

// goBuild runs in the program's module, which need not be around the profile.
func (p *Proposal) goBuild(binary string) []string {
	program := p.project.Program
	fromModule := func(path string) string { return withSlash(relative(p.absolute(program.Module), p.absolute(path))) }
	build := []string{"go", "build"}
	if module := p.fromProfile(program.Module); module != "." {
		build = append(build, "-C", module)
	}
	return append(build, "-o", fromModule(binary), fromModule(program.Package))
}

// addProjectArguments leaves alone what the user has given. Words that are no flags, such as a subcommand, are all the user's or none.
func (p *Proposal) addProjectArguments() {
	given, line := p.operator.command[1:], p.project.CommandLine()
	for _, arg := range line.Arguments {
		if len(given) == 0 || arg.Name != "" && !project.HasFlag(given, arg.Name) {
			p.operator.command = append(p.operator.command, arg.Words...)
		}
	}
	p.notes = append(p.notes, line.Notes...)
}

var (
	assignment = regexp.MustCompile(`^[A-Za-z_]\w*=`)
	// launcher is a program whose name says nothing of the operator.
	launcher = regexp.MustCompile(`^(manager|go|make|env|(ba)?sh|python[\d.]*|kopf|uv|poetry|node|np[mx]|java|dotnet|cargo)$`)
)

// withSlash keeps a path from being looked for on PATH, or taken for a Go module.
func withSlash(path string) string {
	if filepath.IsAbs(path) || path == "." || path == ".." || strings.HasPrefix(path, "../") {
		return path
	}
	return "./" + path
}

// binaryOf returns the path of a command's program, or "" if there is none.
func binaryOf(dir string, command []string) string {
	i := slices.IndexFunc(command, func(word string) bool { return !assignment.MatchString(word) })
	if i < 0 {
		return ""
	}
	path, _ := profile.FindProgram(dir, command[i]) // takeCommand refuses it.
	return path
}

func (p *Proposal) takeCommand() error {
	words := p.Command
	for ; len(words) > 0 && assignment.MatchString(words[0]); words = words[1:] {
		name, value, _ := strings.Cut(words[0], "=")
		if err := refuseUnsafe(name, value); err != nil {
			return err
		}
		if slices.Contains(profile.ClusterVariables, name) {
			p.note("%s is left out, as handsoff sets it", name)
		} else {
			p.operator.env[name] = value
		}
	}
	if len(words) == 0 {
		return yamlfile.CommandLine.Errorf("there are only variables after --, and no command")
	}
	if _, err := profile.FindProgram(p.here, words[0]); err != nil {
		return yamlfile.CommandLine.Errorf("%q is no program that can be run; build it first, and give its arguments as words of their own", words[0])
	}

	program := filepath.Base(words[0])
	if !p.project.IsScaffolded && p.project.Install == nil && !launcher.MatchString(program) {
		p.operator.name = profile.SafeName(strings.TrimSuffix(program, filepath.Ext(program)))
	}
	p.operator.command = []string{words[0]}
	if strings.Contains(words[0], "/") {
		p.operator.command[0] = withSlash(p.fromProfile(words[0]))
	}
	for _, arg := range project.Arguments(words[1:]) {
		safe, err := p.takeArgument(arg)
		if err != nil {
			return err
		}
		p.operator.command = append(p.operator.command, safe...)
	}

	switch {
	case program == "kube-controller-manager":
		for _, flag := range controllerManagerFlags {
			if !project.HasFlag(words, project.FlagName(flag)) {
				p.operator.command = append(p.operator.command, flag)
			}
		}
	case p.isProjectsProgram(words):
		p.addProjectArguments()
	case p.project.Install != nil && len(p.project.Install.Container.Args) > 0:
		p.note("the command gets none of the arguments of %s, as it may be a wrapper; add those that it needs", p.project.Install.Name)
	}
	return nil
}

// controllerManagerFlags let kube-controller-manager run beside the cluster's own, which holds the Lease.
var controllerManagerFlags = []string{"--kubeconfig=" + profile.KubeconfigVariable, "--secure-port=0", "--leader-elect=false"}

// isProjectsProgram is false for a wrapper, such as make, which would not take the operator's flags.
func (p *Proposal) isProjectsProgram(words []string) bool {
	found, binary := p.project, binaryOf(p.here, words)
	switch name := filepath.Base(binary); {
	case name == "manager", name == "go" && slices.Contains(words, "run"):
		return true
	case launcher.MatchString(name):
		return false
	}
	return found.Program != nil && found.Program.Built(binary) || found.Install != nil && found.Install.Runs(binary)
}

var (
	kubeconfigFlag = regexp.MustCompile(`(?i)^kube[-_]?(config|cfg)([-_]?(path|file))?$`)
	serverFlag     = regexp.MustCompile(`(?i)^(master|(kube[-_]?)?api[-_]?server|kube[-_]?api)([-_]?(url|host|address))?$`)
	// buriedKubeconfig finds a path to one inside a longer word, such as a shell's script.
	buriedKubeconfig = regexp.MustCompile(`(?i)(^|\s)(--?kube-?config[= ]|KUBECONFIG=)\s*["']?[^$"'\s]|\.kube/`)
)

func (p *Proposal) takeArgument(arg project.Argument) ([]string, error) {
	last := len(arg.Words) - 1
	withValue := func(value string) []string {
		return append(arg.Words[:last:last], strings.TrimSuffix(arg.Words[last], arg.Value)+value)
	}
	if kubeconfigFlag.MatchString(arg.Name) && arg.Value != "" {
		if arg.Value != profile.KubeconfigVariable {
			p.note("--%s now names %s, so that the operator reaches only the test's cluster", arg.Name, profile.KubeconfigVariable)
		}
		return withValue(profile.KubeconfigVariable), nil
	}
	if err := refuseUnsafe(arg.Name, arg.Value); err != nil {
		return nil, err
	}
	// The command will run in the profile's folder. A bare word may be a subcommand, whatever files there are.
	if _, err := os.Stat(arg.Value); err == nil && p.dir != p.here && strings.ContainsAny(arg.Value, "./") {
		return withValue(withSlash(p.fromProfile(arg.Value))), nil
	}
	return arg.Words, nil
}

// refuseUnsafe keeps a credential out of the profile, and the probe away from the user's clusters. It repeats no value.
func refuseUnsafe(name, value string) error {
	what := cmp.Or(name, "an argument")
	if project.IsCredential(name, value) {
		return yamlfile.CommandLine.Errorf("%s looks like a credential, which would end up in the profile; export it instead, as the operator inherits your environment", what)
	}
	if name != "KUBECONFIG" && buriedKubeconfig.MatchString(value) || serverFlag.MatchString(name) && strings.ContainsAny(value, ".:") {
		return yamlfile.CommandLine.Errorf("%s would lead the operator to a cluster of yours; leave it out, as handsoff sets KUBECONFIG", what)
	}
	return nil
}
