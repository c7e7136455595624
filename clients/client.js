// What the libraries' clients have in common, so that one scenario runs on each.
import { EventEmitter, on } from "node:events";
import { finalizeEvent, generateSecretKey, getPublicKey } from "nostr-tools/pure";
import WebSocket from "ws";

export const now = () => Math.floor(Date.now() / 1000);
export const ids = (events) => events.map((event) => event.id);

// The libraries take this class from the global scope. It records what passes, and
// reaches nothing beyond loopback, whatever default relay or hint they might follow.
globalThis.WebSocket = class extends WebSocket {
  sent = [];
  received = [];
  pings = 0;

  constructor(url) {
    if (new URL(url).hostname !== "127.0.0.1") throw new Error(`a library tried to reach ${url}`);
    super(url);
    this.on("message", (data) => this.received.push(JSON.parse(data)));
    this.on("ping", () => this.pings++);
  }

  send(text) {
    this.sent.push(JSON.parse(text));
    super.send(text);
  }
};

/**
 * A key with a connection. A subclass gives socket, connect(url), send(event), authenticate(), close(), and
 * request(filter, onEvent), which resolves at the relay's EOSE with a function that ends the subscription.
 */
export class Client {
  secret = generateSecretKey();
  key = getPublicKey(this.secret);

  /** Returns a connected client, which is closed when the test ends. */
  static async open(t, url) {
    const client = new this();
    await client.connect(url);
    t.after(() => client.close());
    return client;
  }

  sign(kind, tags, content = "", created_at = now()) {
    return finalizeEvent({ kind, tags, content, created_at }, this.secret);
  }

  /** Signs and sends an event, and returns it once the relay has accepted it. */
  async publish(kind, tags, content, createdAt) {
    const event = this.sign(kind, tags, content, createdAt);
    await this.send(event);
    return event;
  }

  /** Returns the stored matches in the order the relay sent them. */
  async query(filter) {
    const events = [];
    const close = await this.request(filter, (event) => events.push(event));
    close();
    return events;
  }

  /** Subscribes, and returns a function that waits for the next match, stored or live. */
  async follow(filter) {
    const emitter = new EventEmitter();
    const queue = on(emitter, "event");
    await this.request(filter, (event) => emitter.emit("event", event));
    return async () => (await queue.next()).value[0];
  }
}
