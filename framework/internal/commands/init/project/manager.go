package project

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/yamlfile"
	"github.com/handsoff-e2e/handsoff/framework/internal/profile"
	"github.com/handsoff-e2e/handsoff/framework/internal/profile/render"
	"github.com/handsoff-e2e/handsoff/framework/internal/profile/workload"
)

const (
	managerFile = "config/manager/manager.yaml"
	// WebhookSwitch is the variable by which a scaffolded manager leaves its webhooks out.
	WebhookSwitch = "ENABLE_WEBHOOKS"
)

// Manager says how to run a scaffolded project's operator outside a cluster.
type Manager struct {
	// Package is the folder of its main package. It is empty for a Helm or an Ansible operator, which runs only from its image.
	Package string
	// LocalFlags keep it on loopback and out of an election. Args are the rest of what its Deployment passes.
	LocalFlags, Args []string
	Env              map[string]string
	RBAC             []string
	HasWebhooks      bool
	// Container is its container's name in the Deployment.
	Container string

	namespace string
}

// Namespaces lists those that its environment confines it to.
func (m *Manager) Namespaces() []string {
	return strings.FieldsFunc(m.Env["WATCH_NAMESPACE"], func(char rune) bool { return char == ',' || char == ' ' })
}

// localFlags have had several names. controller-runtime cannot hold an election outside a pod.
var localFlags = []string{
	"--health-probe-bind-address=127.0.0.1:$(PORT)", "--metrics-bind-address=0", "--metrics-addr=0", "--pprof-bind-address=0",
	"--leader-elect=false", "--enable-leader-election=false",
}

func (p *Project) readManager() error {
	m := &Manager{Env: map[string]string{}}
	p.Manager = m
	if err := m.readRBAC(); err != nil {
		return err
	}
	container, err := p.deployedContainer()
	if err != nil {
		return err
	}
	m.Container = cmp.Or(container.Name, "manager")
	var source string
	if m.Package, source = mainPackage(); m.Package == "" {
		return nil
	}

	p.takeEnv(container.Env)
	if len(container.EnvFrom) > 0 {
		p.note("the manager's Deployment has `envFrom`; set those variables in your shell, or under `env`")
	}
	if strings.Contains(source, `"`+WebhookSwitch+`"`) {
		m.Env[WebhookSwitch] = "false"
	}
	args := slices.Concat(container.Command[min(1, len(container.Command)):], container.Args)
	for _, flag := range localFlags {
		if strings.Contains(source, `"`+FlagName(flag)+`"`) || HasFlag(args, FlagName(flag)) {
			m.LocalFlags = append(m.LocalFlags, flag)
		}
	}
	p.takeArgs(args)
	return nil
}

// mainPackage returns its folder and its source.
func mainPackage() (dir, source string) {
	for _, dir := range []string{"cmd", ".", "cmd/manager"} {
		if _, err := os.Stat(filepath.Join(dir, "main.go")); err != nil {
			continue
		}
		files, _ := filepath.Glob(filepath.Join(dir, "*.go"))
		for _, file := range files {
			text, _ := os.ReadFile(file) // The build will say so.
			source += string(text)
		}
		return dir, source
	}
	return "", ""
}

// deployedContainer prefers the kustomization, whose patches may add flags.
func (p *Project) deployedContainer() (corev1.Container, error) {
	objects, err := render.Kustomize(Kustomization)
	if err != nil {
		if _, missing := os.Stat(managerFile); missing != nil {
			return corev1.Container{}, nil
		}
		p.note("%s does not build, so the manager's flags are those in %s: %v", Kustomization, managerFile, err)
		if objects, err = yamlfile.Objects(managerFile); err != nil {
			return corev1.Container{}, err
		}
	}
	var containers []corev1.Container
	for _, object := range objects {
		if !workload.Lasts(object.Unstructured) {
			continue
		}
		pod, err := workload.Read(object.Unstructured)
		if err != nil {
			return corev1.Container{}, object.Position.Errorf("%s %s: %v", object.GetKind(), object.GetName(), err)
		}
		containers = append(containers, pod.Spec.Containers...)
	}
	if len(containers) == 0 {
		return corev1.Container{}, nil
	}
	return containers[max(0, slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == "manager" }))], nil
}

func (p *Project) takeEnv(variables []corev1.EnvVar) {
	m := p.Manager
	for _, variable := range variables {
		switch from := variable.ValueFrom; {
		case slices.Contains(profile.ClusterVariables, variable.Name):
		case from == nil && !IsCredential(variable.Name, variable.Value):
			m.Env[variable.Name] = m.expand(variable.Value)
		case from == nil || from.FieldRef == nil:
			p.note("the manager's variable %s is left out; if it needs one, set it in your shell", variable.Name)
		default:
			// Any other field, such as the annotation with OLM's target namespaces, is empty.
			m.Env[variable.Name] = map[string]string{
				"metadata.namespace": cmp.Or(m.namespace, "default"), "metadata.name": "manager", "status.podIP": "127.0.0.1",
			}[from.FieldRef.FieldPath]
		}
	}
}

var variableReference = regexp.MustCompile(`\$\(\w+\)`)

// expand does what a kubelet would.
func (m *Manager) expand(text string) string {
	return variableReference.ReplaceAllStringFunc(text, func(reference string) string {
		if value, known := m.Env[strings.Trim(reference, "$()")]; known {
			return value
		}
		return reference
	})
}

// servingFlag is about the servers that a manager outside a cluster does not start.
var servingFlag = regexp.MustCompile(`^(metrics|webhook)-(cert|port|secure)`)

func (p *Project) takeArgs(args []string) {
	m := p.Manager
	for _, arg := range Arguments(args) {
		switch value := m.expand(arg.Value); {
		case HasFlag(m.LocalFlags, arg.Name) || servingFlag.MatchString(arg.Name):
		case filepath.IsAbs(value):
			p.note("the manager's %s is left out, as that path is in its pod", strings.Join(arg.Words, " "))
		case IsCredential(arg.Name, value) || variableReference.MatchString(value):
			p.note("the manager's flag --%s is left out, as its value is secret or comes from the cluster", arg.Name)
		default:
			for _, word := range arg.Words {
				m.Args = append(m.Args, m.expand(word))
			}
		}
	}
}
