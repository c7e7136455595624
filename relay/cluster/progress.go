package cluster

import (
	"context"
	"errors"
	"sync"
)

// progress is a number that only grows, and can be waited for.
type progress struct {
	mu    sync.Mutex
	value uint64
	grown chan struct{} // nil while nobody waits
}

func (p *progress) load() uint64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.value
}

func (p *progress) raise(to uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if to > p.value && p.grown != nil {
		close(p.grown)
		p.grown = nil
	}
	p.value = max(p.value, to)
}

// watch returns the value, and a channel that is closed once it has grown.
func (p *progress) watch() (uint64, <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.grown == nil {
		p.grown = make(chan struct{})
	}
	return p.value, p.grown
}

var errBehind = errors.New("this node is too far behind")

func (p *progress) await(ctx context.Context, least uint64) error {
	for value, grown := p.watch(); value < least; value, grown = p.watch() {
		select {
		case <-grown:
		case <-ctx.Done():
			return errBehind
		}
	}
	return nil
}
