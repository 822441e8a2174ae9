package profile

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/cluster/node"
	"github.com/handsoff-e2e/handsoff/internal/cluster/providers/local"
)

// The values of `cluster.node`.
const (
	SimulatedNode = "simulated"
	NoNode        = "none"
)

// LocalOptions says what the local cluster runs. Beside a simulated node, that is no controller which an operator is.
func (p *Profile) LocalOptions() local.Options {
	options := local.Options{SimulatedNode: p.Cluster.Node == SimulatedNode, Agents: p.Agents}
	for _, name := range p.Cluster.Controllers {
		if name, isOff := strings.CutPrefix(name, "-"); isOff {
			options.Without = append(options.Without, name)
		} else {
			options.Controllers = append(options.Controllers, name)
		}
	}
	if options.SimulatedNode {
		for _, operator := range p.Operators() {
			options.Without = append(options.Without, builtInControllers(operator.Command)...)
		}
		if slices.ContainsFunc(p.Watches, isOfBalancerClass) {
			options.Without = append(options.Without, node.LoadBalancer)
		}
	}
	slices.Sort(options.Controllers)
	slices.Sort(options.Without)
	return options
}

func (l *loader) loadAgents() {
	l.Agents = l.spec.Pods
	if len(l.Agents) > 0 && l.Cluster.Node == NoNode {
		l.refuse("pods", "no pod runs with `cluster.node: none`")
	}
	for key, agent := range items("pods", l.Agents) {
		_, err := labels.Parse(agent.Selector)
		l.check(key+".selector", err)
		l.checkAgentValues(key+".annotations", agent.Annotations)
		l.checkAgentValues(key+".labels", agent.Labels)
	}
}

func (l *loader) checkAgentValues(key string, values map[string]node.Value) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		switch value := values[name]; {
		case len(validation.IsQualifiedName(name)) > 0:
			l.refuse(key, "%q cannot be a key", name)
		case value.File == "" && value.Field != "", value.File != "" && (value.Text != "" || !path.IsAbs(value.File)):
			l.refuse(key+"."+name, "give a text, or the absolute path of a `file` that the pod mounts, with or without a `field` in that")
		}
	}
}

// isOfBalancerClass reports whether the sample names the class of its load balancer. Any other must then leave it alone.
func isOfBalancerClass(watch Watch) bool {
	if watch.Kind.GroupKind() != (schema.GroupKind{Kind: "Service"}) {
		return false
	}
	_, hasClass := pointer.Pointer("/spec/loadBalancerClass").Get(watch.Control.Object.Object)
	return hasClass
}

// builtInControllers lists those that a command runs, if it is kube-controller-manager. That may stand in a shell's script.
func builtInControllers(command []string) []string {
	words := strings.Fields(strings.Join(command, " "))
	program := slices.IndexFunc(words, func(word string) bool { return filepath.Base(word) == "kube-controller-manager" })
	if program < 0 {
		return nil
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	listed := flags.StringSlice("controllers", []string{"*"}, "")
	_ = flags.Parse(words[program+1:]) // The program itself will say what is wrong with its flags.

	var names []string
	for _, name := range *listed {
		if name == "*" {
			names = append(names, local.WorkloadControllers...)
		} else if !strings.HasPrefix(name, "-") {
			names = append(names, name)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(*listed, "-"+name) })
}
