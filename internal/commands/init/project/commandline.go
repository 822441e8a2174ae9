package project

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/profile"
)

// WebhookSwitch is the variable by which a scaffolded manager leaves its webhooks out.
const WebhookSwitch = "ENABLE_WEBHOOKS"

// CommandLine is what the operator is given outside its pod.
type CommandLine struct {
	// Arguments are those of its container, less what only a pod has, and then those that fit it to this machine.
	Arguments []Argument
	// Notes say what was left out.
	Notes []string
}

// kubebuilderFlags are often defined in ways that Flags does not see, and so count once they are mentioned.
var kubebuilderFlags = []string{"health-probe-bind-address", "metrics-bind-address", "metrics-addr", "pprof-bind-address"}

// CommandLine keeps the operator on loopback, and leads it to the recorder and to its webhooks' certificate.
func (p *Project) CommandLine() (line CommandLine) {
	local := localSettings{isScaffolded: p.IsScaffolded}
	if p.Install != nil {
		local.Workload = p.Install.Workload
	}
	shipped := Arguments(slices.Concat(local.Container.Command[min(1, len(local.Container.Command)):], local.Container.Args))
	var flags []Flag
	for _, arg := range shipped {
		flags = append(flags, Flag{Name: arg.Name, Default: &arg.Value})
	}
	if p.Program != nil {
		flags = append(flags, p.Program.Flags()...)
		for _, name := range kubebuilderFlags {
			if p.Program.Mentions(name) {
				flags = append(flags, Flag{Name: name})
			}
		}
	}

	var settings []Argument
	var decided []string
	for _, flag := range flags {
		// The first of a name is what the operator would go by.
		if value := local.valueFor(flag); value != "" && !slices.Contains(decided, flag.Name) {
			settings = append(settings, Argument{Name: flag.Name, Value: value, Words: []string{"--" + flag.Name + "=" + value}})
		}
		decided = append(decided, flag.Name)
	}
	for _, arg := range shipped {
		switch {
		case slices.ContainsFunc(settings, func(setting Argument) bool { return setting.Name == arg.Name }), metricsServing.MatchString(arg.Name):
		case path.IsAbs(arg.Value) && !urlPathFlag.MatchString(arg.Name):
			line.Notes = append(line.Notes, "the container's "+strings.Join(arg.Words, " ")+" is left out, as that path is in its pod")
		case IsCredential(arg.Name, arg.Value):
			line.Notes = append(line.Notes, "the container's flag --"+arg.Name+" is left out, as its value is secret")
		default:
			line.Arguments = append(line.Arguments, arg)
		}
	}
	line.Arguments = append(line.Arguments, settings...)
	return line
}

var (
	metricsServing = regexp.MustCompile(`^metrics-(cert|secure)`)
	urlPathFlag    = regexp.MustCompile(`(metrics|telemetry|healthz?|probe|readiness|liveness)-(path|endpoint)$`)
	listenerPort   = regexp.MustCompile(`(metrics|healthz?|probe|pprof)-port$`)
	listenerFlag   = regexp.MustCompile(`metrics|health|probe|status|pprof|debug|listen|bind|http|^addr`)
	// surelyListens is for a flag whose default is not known.
	surelyListens     = regexp.MustCompile(`(metrics|health|probe|status|pprof|listen).*addr(ess)?$`)
	fixedPort         = regexp.MustCompile(`^(0\.0\.0\.0|\[::]|127\.0\.0\.1)?:\d+$`)
	electionNamespace = regexp.MustCompile(`^leader-elect(ion)?-(resource-)?namespace$`)
	webhookPort       = regexp.MustCompile(`^(webhook-(bind-|server-)?|secure-)port$`)
	webhookHost       = regexp.MustCompile(`^webhook-(bind-|server-)?host$`)
	webhookAddress    = regexp.MustCompile(`^webhook-.*addr(ess)?$`)
	webhookCertDir    = regexp.MustCompile(`^(webhook-)?cert-dir$|^webhook-cert-path$`)
	certificateFlag   = regexp.MustCompile(`^(webhook|tls|cert)-`)
)

// localSettings decides the flags that differ outside a pod. The Default of a flag that the container passes is that value.
type localSettings struct {
	Workload
	isScaffolded bool
}

// valueFor is empty for a flag that can stay as it is.
func (s localSettings) valueFor(flag Flag) string {
	given := *cmp.Or(flag.Default, new(""))
	if value := s.webhookValue(flag.Name, given); value != "" {
		return value
	}
	switch name := flag.Name; {
	case name == "kubeconfig":
		return profile.KubeconfigVariable
	case electionNamespace.MatchString(name) && given == "":
		return cmp.Or(s.Namespace, defaultNamespace)
	case listenerPort.MatchString(name):
		return "0"
	case !opensPort(flag):
		return ""
	case name == "health-probe-bind-address":
		return "127.0.0.1:" + profile.PortVariable
	case s.isScaffolded && slices.Contains(kubebuilderFlags, name):
		return "0"
	}
	return "127.0.0.1:0"
}

// opensPort goes by the name too, as an address such as :6379 may be one that the operator calls.
func opensPort(flag Flag) bool {
	if flag.Default == nil {
		return surelyListens.MatchString(flag.Name)
	}
	return listenerFlag.MatchString(flag.Name) && fixedPort.MatchString(*flag.Default)
}

func (s localSettings) webhookValue(name, given string) string {
	switch mount := s.secretMountOf(given); {
	case !s.ServesWebhooks:
	case webhookPort.MatchString(name):
		return profile.WebhookPortVariable
	case webhookHost.MatchString(name):
		return "127.0.0.1"
	case webhookAddress.MatchString(name) && fixedPort.MatchString(given):
		return "127.0.0.1:" + profile.WebhookPortVariable
	case webhookCertDir.MatchString(name):
		return profile.WebhookCertDirVariable
	case certificateFlag.MatchString(name) && mount != "":
		return profile.WebhookCertDirVariable + strings.TrimPrefix(given, mount)
	}
	return ""
}
