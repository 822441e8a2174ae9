package node

import (
	"bytes"
	"net/netip"
	"regexp"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/cache"
)

// RFC 5737 reserves all of these for documentation. An operator that calls a pod must reach no real host,
// as it might in a private range, and the API server refuses loopback in an endpoint.
const hostAddress = "192.0.2.100"

var (
	podNetworks      = []netip.Prefix{netip.MustParsePrefix("198.51.100.0/24"), netip.MustParsePrefix("203.0.113.0/24")}
	balancerNetworks = []netip.Prefix{netip.MustParsePrefix("192.0.2.128/25")}
)

// dial is what a client logs when it calls a simulated pod, or a Service by its name.
var dial = regexp.MustCompile(`(?i)(dial|connect|lookup|http).{0,80}((198\.51\.100|203\.0\.113)\.\d|\.svc\b)`)

// DialedIn says so if the end of an operator's log shows that it calls its pods, in which nothing listens. Otherwise it returns "".
func DialedIn(log []byte) string {
	const searched = 64 << 10
	for line := range bytes.Lines(log[max(0, len(log)-searched):]) {
		if dial.Match(line) && !bytes.Contains(line, []byte("kubernetes.default.")) {
			return "it cannot reach its pods, which run no program on the simulated node"
		}
	}
	return ""
}

// addressPool hands out addresses in turn. The networks are small, so it shares addresses rather than run out.
type addressPool[T any] struct {
	addresses []string
	holders   cache.Store
	addressOf func(T) string

	mu   sync.Mutex
	next int
}

func newAddressPool[T any](networks []netip.Prefix, holders cache.Store, addressOf func(T) string) *addressPool[T] {
	pool := &addressPool[T]{holders: holders, addressOf: addressOf}
	for _, network := range networks {
		// The first and the last address of a network are not a host's.
		for address := network.Addr().Next(); network.Contains(address.Next()); address = address.Next() {
			pool.addresses = append(pool.addresses, address.String())
		}
	}
	return pool
}

// take passes over the addresses that are held, unless all are.
func (p *addressPool[T]) take() string {
	held := sets.New[string]()
	for _, holder := range p.holders.List() {
		held.Insert(p.addressOf(holder.(T)))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for range p.addresses {
		if !held.Has(p.addresses[p.next]) {
			break
		}
		p.advance()
	}
	defer p.advance()
	return p.addresses[p.next]
}

func (p *addressPool[T]) advance() { p.next = (p.next + 1) % len(p.addresses) }
