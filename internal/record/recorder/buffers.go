package recorder

import "sync"

// buffers spares each response a new one, which would be most of the recorder's garbage.
var buffers bufferPool

type buffer [32 << 10]byte

type bufferPool struct{ pool sync.Pool }

func (p *bufferPool) Get() []byte {
	if used, ok := p.pool.Get().(*buffer); ok {
		return used[:]
	}
	return new(buffer)[:]
}

func (p *bufferPool) Put(used []byte) { p.pool.Put((*buffer)(used)) }
