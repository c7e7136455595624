package scenario

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"syscall"
	"time"

	"gamerelay/bench/target"
	"gamerelay/relay/client"
)

// pest is a rude connection. It sends no valid event, so the relay must accept none.
type pest struct {
	from origin
	// frames returns what to send in write i, or nil to stay connected and silent.
	frames  func(i int) []byte
	gap     time.Duration // between writes
	deaf    bool          // it never reads
	returns bool          // it connects again when the relay hangs up
	// hear, if set, gets each message and then the error that ends the connection.
	hear func(client.Message, error)
}

func always(frames []byte) func(int) []byte { return func(int) []byte { return frames } }

func once(frames []byte) func(int) []byte {
	return func(i int) []byte {
		if i > 0 {
			return nil
		}
		return frames
	}
}

func framed(messages ...[]byte) (frames []byte) {
	for _, message := range messages {
		frames = client.AppendFrame(frames, message)
	}
	return frames
}

// await returns a pest's hear, and keeps the siege going until some pest has had such an answer.
func (s *siege) await(wanted func(client.Message, error) bool) func(client.Message, error) {
	done := s.owe()
	return func(message client.Message, err error) {
		if wanted(message, err) {
			done()
		}
	}
}

func (s *siege) awaitType(label string) func(client.Message, error) {
	return s.await(func(message client.Message, _ error) bool { return message.Type == label })
}

// add adds n pests alike. The relay must let each of them connect.
func (s *siege) add(n int, p pest) {
	for range n {
		connected := s.owe()
		s.clients = append(s.clients, func() error {
			for more := true; more; more = p.returns && s.pause(50*time.Millisecond) {
				if err := s.pester(p, connected); err != nil {
					return err
				}
			}
			return nil
		})
	}
}

// addApart is add with an address for each.
func (s *siege) addApart(n int, p pest) {
	for range n {
		p.from = s.newAddress()
		s.add(1, p)
	}
}

// pester lasts until the siege is over or the relay hangs up.
func (s *siege) pester(p pest, connected func()) error {
	netDial := target.DialLoopback
	if p.deaf {
		netDial = dialAsEthernet
	}
	conn, err := s.dial(p.from, netDial)
	if err != nil {
		return err
	}
	connected()
	ctx, hangUp := context.WithCancel(s.ctx)
	defer hangUp()
	var writing sync.WaitGroup
	writing.Go(func() { s.write(ctx, conn, p) })
	writing.Go(func() {
		<-ctx.Done()
		conn.Close()
	})
	defer writing.Wait()
	if p.deaf {
		return nil
	}
	defer hangUp()
	return s.listen(conn, p)
}

// write stops at a failure, which is the relay hanging up and so no fault.
func (s *siege) write(ctx context.Context, conn *client.Conn, p pest) {
	for i := 0; ctx.Err() == nil; i++ {
		frames := p.frames(i)
		s.offeredBytes.Add(int64(len(frames)))
		if frames == nil || conn.SendFrames(frames) != nil {
			return
		}
		s.pause(p.gap)
	}
}

func (s *siege) listen(conn *client.Conn, p pest) error {
	for {
		message, err := conn.Next()
		if p.hear != nil {
			p.hear(message, err)
		}
		if message.Accepted {
			return fmt.Errorf("%w: the relay accepted the bad event %s", ErrUnexpected, message.EventID)
		}
		if err != nil {
			if s.ctx.Err() == nil {
				s.hangUps.Add(1)
			}
			return nil //nolint:nilerr // the relay may hang up on a pest
		}
	}
}

// dialAsEthernet connects to loopback with the segments of a real network. With loopback's own, the
// kernel would hold megabytes for each reader that stalls, and the relay would feel nothing.
func dialAsEthernet(ctx context.Context, network, address string) (net.Conn, error) {
	const segmentBytes = 1460
	dialer := net.Dialer{Control: func(_, address string, socket syscall.RawConn) error {
		if to, err := netip.ParseAddrPort(address); err != nil || !to.Addr().IsLoopback() {
			return fmt.Errorf("%s is not loopback", address)
		}
		var optionErr error
		err := socket.Control(func(fd uintptr) {
			optionErr = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_MAXSEG, segmentBytes)
		})
		return errors.Join(err, optionErr)
	}}
	return dialer.DialContext(ctx, network, address)
}
