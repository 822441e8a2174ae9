package node

import (
	"net/netip"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/tools/cache"
)

func TestAddressesAreSharedOnlyOnceAllAreHeld(t *testing.T) {
	g, holders := NewWithT(t), cache.NewStore(func(address any) (string, error) { return address.(string), nil })
	pool := newAddressPool([]netip.Prefix{netip.MustParsePrefix("192.0.2.0/30")}, holders, func(address string) string { return address })
	takeTwo := func() []string { return []string{pool.take(), pool.take()} }

	g.Expect(takeTwo()).To(ConsistOf("192.0.2.1", "192.0.2.2"))
	g.Expect(holders.Add("192.0.2.1")).To(Succeed())
	g.Expect(takeTwo()).To(HaveEach("192.0.2.2"))
	g.Expect(holders.Add("192.0.2.2")).To(Succeed())
	g.Expect(takeTwo()).To(ConsistOf("192.0.2.1", "192.0.2.2"))
}
