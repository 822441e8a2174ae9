package proposal

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/framework/internal/commands/init/project"
	"github.com/handsoff-e2e/handsoff/framework/internal/profile"
)

// placeholder stands for a command that only the user knows.
const placeholder = "./bin/my-operator"

// operator has no command if it runs only from its image. But for rbac, its paths are from the profile's folder.
type operator struct {
	name        string
	mainPackage string
	command     []string
	env         map[string]string
	rbac        []string
}

func (o operator) build(binary string) []string {
	return []string{"go", "build", "-o", binary, o.mainPackage}
}

func (o operator) isUnknown() bool { return slices.Equal(o.command, []string{placeholder}) }

func (p *Proposal) chooseOperator() error {
	manager := p.project.Manager
	p.operator = operator{name: p.project.Name, env: map[string]string{}}
	if manager != nil {
		p.operator.rbac = manager.RBAC
		maps.Copy(p.operator.env, manager.Env)
	}
	switch {
	case len(p.Command) > 0:
		if err := p.takeCommand(); err != nil {
			return err
		}
	case p.Try && (manager == nil || manager.Package == ""):
		return yamlfile.CommandLine.Errorf("--try needs a kubebuilder or operator-sdk project in Go; give the operator's command after -- instead")
	case manager == nil:
		p.operator.command = []string{placeholder}
	case manager.Package != "":
		p.operator.mainPackage = withSlash(p.fromProfile(manager.Package))
		p.operator.command = slices.Concat([]string{withSlash(p.fromProfile("bin/manager"))}, manager.LocalFlags, manager.Args)
	}
	if manager != nil && manager.HasWebhooks && len(p.operator.command) > 0 {
		if p.operator.env[project.WebhookSwitch] == "false" {
			p.note("the webhooks are switched off, and so are not tested; for that, run the operator in pods, as the profile shows")
		} else {
			p.note("the manager's webhooks need certificates that a command does not get; switch them off, or run it in pods, as the profile shows")
		}
	}
	p.operator.name = profile.SafeName(p.operator.name)
	return nil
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
	if p.project.Manager == nil && !launcher.MatchString(program) {
		p.operator.name = strings.TrimSuffix(program, filepath.Ext(program))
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

	// A wrapper, such as make, would not take the manager's flags.
	if manager := p.project.Manager; manager != nil && (program == "manager" || program == "go" && slices.Contains(words, "run")) {
		for _, flag := range manager.LocalFlags {
			if !project.HasFlag(words, project.FlagName(flag)) {
				p.operator.command = append(p.operator.command, flag)
			}
		}
	}
	return nil
}

const kubeconfigVariable = "$(KUBECONFIG)"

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
		if arg.Value != kubeconfigVariable {
			p.note("--%s now names %s, so that the operator reaches only the test's cluster", arg.Name, kubeconfigVariable)
		}
		return withValue(kubeconfigVariable), nil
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
