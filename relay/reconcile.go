package relay

import "gamerelay/relay/wire"

type syncs struct{}

func (c *connection) reconcile(message wire.Message) {
	c.socket.Send(wire.NegErr(message.Subscription, "blocked: this relay does not offer NIP-77"), nil)
}

func (c *connection) closeSyncs() {}
