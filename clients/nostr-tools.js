import { nip77 } from "nostr-tools";
import { finalizeEvent } from "nostr-tools/pure";
import { Relay, useWebSocketImplementation } from "nostr-tools/relay";
import { Client } from "./client.js";

useWebSocketImplementation(WebSocket);

/** A Client on nostr-tools, which can also count and sync. */
export class NostrToolsClient extends Client {
  async connect(url) {
    this.relay = await Relay.connect(url);
  }

  get socket() {
    return this.relay.ws;
  }

  send(event) {
    return this.relay.publish(event);
  }

  request(filter, onevent) {
    return new Promise((resolve, reject) => {
      const subscription = this.relay.subscribe([filter], {
        onevent,
        oneose: () => resolve(() => subscription.close()),
        onclose: (reason) => reject(new Error(reason)),
        eoseTimeout: 3_600_000, // or the library makes up an EOSE that the relay never sent
      });
    });
  }

  async authenticate() {
    await this.query({ kinds: [0], limit: 0 }); // the challenge comes before any answer
    await this.relay.auth(async (template) => finalizeEvent(template, this.secret));
  }

  count(...filters) {
    return this.relay.count(filters, {});
  }

  /** Compares the events at hand with the relay's matches by NIP-77, and returns the ids that each side lacks. */
  reconcile(filter, events) {
    const storage = new nip77.NegentropyStorageVector();
    for (const event of events) storage.insert(event.created_at, event.id);
    storage.seal();
    const [onlyHere, onlyThere] = [[], []];
    return new Promise((resolve, reject) => {
      new nip77.NegentropySync(this.relay, storage, filter, {
        onhave: (id) => onlyHere.push(id),
        onneed: (id) => onlyThere.push(id),
        onclose: (reason) => (reason ? reject(new Error(reason)) : resolve({ onlyHere, onlyThere })),
      }).start().catch(reject);
    });
  }

  close() {
    this.relay.close();
  }
}
