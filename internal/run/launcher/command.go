package launcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/netip"
	"os/exec"
	"strings"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/base/process"
	"github.com/handsoff-e2e/handsoff/internal/ledger"
	"github.com/handsoff-e2e/handsoff/internal/profile"
	"github.com/handsoff-e2e/handsoff/internal/profile/workload"
	"github.com/handsoff-e2e/handsoff/internal/record/recorder"
	"github.com/handsoff-e2e/handsoff/internal/run/fixture"
)

// Command runs an operator as a process on this machine.
type Command struct {
	base
	factory  *fixture.Factory
	identity fixture.Identity
	// running is nil while the command is stopped.
	running *life

	// release is nil unless the command stands beside manifests, and replaced also if those have no workload.
	release  *release
	replaced *workload.Replaced
	// containerEnv holds the variables of the replaced container.
	containerEnv map[string]string
	// webhook is nil unless the command is given a certificate.
	webhook *webhookServer
	// portOwners is shared by the run's commands.
	portOwners portOwners
	portLocks  []io.Closer
	// noMounts is the system's refusal of the in-cluster config.
	noMounts error
}

// Build also shows that the command is then there, and may be started on this machine.
func (c *Command) Build(ctx context.Context) error {
	if err := c.requireHiddenToken(); err != nil {
		return err
	}
	if err := c.base.Build(ctx); err != nil {
		return err
	}
	_, err := c.program(c.operator.Command)
	return err
}

// Install applies what the operator ships, and gives it an account.
func (c *Command) Install(ctx context.Context, factory *fixture.Factory, _ StartRecorder) (users []string, err error) {
	c.factory = factory
	switch {
	case c.release != nil && !c.operator.Replaces.Borrowed:
		err = c.release.install(ctx, factory)
	case c.release == nil && (c.operator.Uses(profile.WebhookPortVariable) || c.operator.Uses(profile.WebhookCertDirVariable)):
		c.webhook, err = newWebhookServer(c.base, nil)
	}
	if err == nil && c.ServesWebhooks() {
		err = c.reservePorts(ctx)
	}
	if err != nil {
		return nil, err
	}

	if c.replaced == nil {
		// Two releases share an account.
		holder := c.operator
		holder.Name = cmp.Or(holder.Precedes, holder.Name)
		c.identity, err = factory.Identity(ctx, holder)
		return []string{c.identity.User()}, err
	}
	c.installSelf(ctx)
	if c.containerEnv, err = containerEnv(ctx, factory.Client, c.replaced, c.operator.Env); err != nil {
		return nil, c.operator.Position.Errorf("%v", err)
	}
	c.identity, err = factory.RunAs(ctx, c.replaced.Workload.GetNamespace(), workload.Account(c.replaced.Pod))
	return []string{c.identity.User()}, err
}

// Start launches the command, and returns once the webhooks that it serves answer.
func (c *Command) Start(ctx context.Context, endpoint recorder.Endpoint) error {
	if err := c.InstallWebhooks(ctx); err != nil {
		return err
	}
	log := c.host.Logs.Open(c.operator.Name)
	prepared, err := c.prepare(endpoint, log)
	if err != nil {
		return err
	}
	c.record(ledger.Process{Event: ledger.Started})
	tree, err := c.spawn(prepared)
	if err != nil {
		c.record(ledger.Process{Event: ledger.Exited, Detail: err.Error()})
		return nil
	}
	c.running = &life{base: c.base, tree: tree, stop: make(chan time.Duration, 1), recorded: make(chan struct{})}
	go func(l *life) {
		defer close(l.recorded)
		if status, exited := l.await(); exited {
			c.recordExit(status, log.Tail())
		} else {
			c.record(ledger.Process{Event: ledger.Stopped})
		}
	}(c.running)

	if !c.ServesWebhooks() {
		return nil
	}
	go c.webhook.followSecrets(ctx, c.factory, tree.Done())
	_, err = c.awaitWebhooks(ctx, log, func() bool { return isClosed(c.running.recorded) })
	return err
}

func (c *Command) recordExit(status, logTail string) {
	c.record(ledger.Process{Event: ledger.Exited, Detail: status + c.inClusterAdvice(logTail), LogTail: logTail})
}

// invocation is a command that is ready to start.
type invocation struct {
	*exec.Cmd
	recorder  netip.AddrPort
	inCluster inClusterConfig
}

// prepare gives the command a home, a kubeconfig and its variables.
func (c *Command) prepare(endpoint recorder.Endpoint, output io.Writer) (invocation, error) {
	home, kubeconfig, err := makeHome(c.host.Dir, c.operator.Name, endpoint, c.identity)
	if err != nil {
		return invocation{}, fmt.Errorf("making a home for %s: %w", c.operator.Name, err)
	}
	inCluster, err := c.writeInClusterConfig(endpoint)
	if err != nil {
		return invocation{}, fmt.Errorf("writing the in-cluster config of %s: %w", c.operator.Name, err)
	}
	inCluster.Mounts = append(inCluster.Mounts, coverKubeconfigs(kubeconfig)...)
	port, err := process.FreePort()
	if err != nil {
		return invocation{}, err
	}

	// Of two replacements for one variable, the first counts.
	replacements := []string{profile.KubeconfigVariable, kubeconfig, profile.PortVariable, port}
	env := map[string]string{}
	maps.Copy(env, c.containerEnv)
	if c.webhook != nil {
		if err := c.requireFreePorts(); err != nil {
			return invocation{}, err
		}
		replacements = append(replacements, c.webhook.replacements()...)
		c.webhook.pointAtCertificate(env)
	}
	for name, value := range env {
		replacements = append(replacements, "$("+name+")", value)
	}
	maps.Copy(env, c.operator.Env)
	variables := strings.NewReplacer(replacements...)

	cmd, err := c.program(c.operator.Command)
	if err != nil {
		return invocation{}, err
	}
	for i, word := range cmd.Args {
		cmd.Args[i] = variables.Replace(word)
	}
	cmd.Env = environment(cmd.Environ(), home, kubeconfig)
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+variables.Replace(value))
	}
	cmd.Stdout, cmd.Stderr = output, output
	return invocation{Cmd: cmd, recorder: endpoint.Address, inCluster: inCluster}, nil
}

// spawn starts the command in its own namespace. If the system allows none it does without, unless that shows it the machine's token.
func (c *Command) spawn(prepared invocation) (tree *process.Tree, err error) {
	relaying, closeRelays := context.WithCancel(context.Background())
	if err = avoidProxies(relaying, prepared.Cmd, prepared.recorder); err == nil {
		tree, err = prepared.inCluster.start(prepared.Cmd)
	}
	if errors.Is(err, process.ErrNoMounts) && !machineHasToken() {
		c.noMounts = err
		tree, err = process.StartTree(prepared.Cmd)
	}
	if err != nil {
		closeRelays()
		return nil, err
	}
	c.clock.Follow(c.operator.Name, tree)
	go func() {
		<-tree.Done()
		closeRelays()
	}()
	return tree, nil
}

// Stop sends each of the command's processes SIGTERM, and after grace SIGKILL. It returns once all are gone.
func (c *Command) Stop(grace time.Duration) error {
	if c.running == nil {
		return nil
	}
	c.running.stop <- grace
	<-c.running.recorded
	c.running = nil
	return nil
}
