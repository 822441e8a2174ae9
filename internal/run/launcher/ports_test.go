package launcher

import (
	"net"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/internal/cluster"
	"github.com/handsoff-e2e/handsoff/internal/profile"
)

func TestRunsTakeTurnsAtAFixedPortAndOneRunCannotUseItTwice(t *testing.T) {
	g := NewWithT(t)
	probe, err := net.ListenPacket("udp", "127.0.0.1:0")
	g.Expect(err).To(Succeed())
	port := int32(probe.LocalAddr().(*net.UDPAddr).Port)
	g.Expect(probe.Close()).To(Succeed())

	progress := make(chan string, 1)
	commandOf := func(name string, run portOwners) *Command {
		b := base{operator: profile.Operator{Name: name}, host: cluster.Host{Progress: func(line string) { progress <- line }}}
		return &Command{base: b, portOwners: run, webhook: &webhookServer{ports: []int32{port}}}
	}
	first, second := commandOf("first", portOwners{}), commandOf("second", portOwners{})
	g.Expect(first.reservePorts(t.Context())).To(Succeed())
	g.Expect(commandOf("neighbour", first.portOwners).reservePorts(t.Context())).To(MatchError(ContainSubstring("first serves its webhooks on port")))

	reserved := make(chan error, 1)
	go func() { reserved <- second.reservePorts(t.Context()) }()
	g.Expect(<-progress).To(ContainSubstring("for the run that has port"))
	g.Expect(reserved).NotTo(Receive())
	first.Close()
	g.Expect(<-reserved).To(Succeed())
	second.Close()
}
