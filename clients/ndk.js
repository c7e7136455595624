import * as latest from "@nostr-dev-kit/ndk";
import * as reference from "ndk-2.15";
import { Client } from "./client.js";

/** A Client on NDK. It knows one relay and looks for no other. */
export class NDKClient extends Client {
  library = latest;

  async connect(url) {
    this.ndk = new this.library.default({
      explicitRelayUrls: [url],
      signer: new this.library.NDKPrivateKeySigner(this.secret),
      enableOutboxModel: false,
      outboxRelayUrls: [],
      autoConnectUserRelays: false,
      autoFetchUserMutelist: false,
    });
    [this.relay] = this.ndk.pool.relays.values();
    const challenged = new Promise((resolve) => this.relay.once("auth", resolve));
    await this.ndk.connect();
    this.challenge = await challenged;
  }

  get socket() {
    return this.relay.connectivity.ws;
  }

  // Like the reference GM, this fails unless OK true comes within NDK's 2.5 s.
  send(event) {
    return new this.library.NDKEvent(this.ndk, event).publish();
  }

  request(filter, onEvent) {
    return new Promise((resolve, reject) => {
      const subscription = this.ndk.subscribe(filter, { groupable: false }, {
        onEvent: (event) => onEvent(event.rawEvent()),
        onEose: () => resolve(() => subscription.stop()),
      });
      subscription.on("closed", (_, reason) => reject(new Error(reason)));
    });
  }

  async authenticate() {
    const signIn = this.library.NDKRelayAuthPolicies.signIn({ ndk: this.ndk });
    await this.relay.connectivity.auth(await signIn(this.relay, this.challenge));
  }

  close() {
    this.relay.disconnect();
  }
}

/** The same at the version that NIP-GM's reference implementation pins. */
export class ReferenceNDKClient extends NDKClient {
  library = reference;
}
