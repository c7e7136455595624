// A NIP-GM game, with the events and filters of the reference implementation.
import assert from "node:assert/strict";
import { createHash, randomBytes, randomUUID } from "node:crypto";
import { decrypt, encrypt, getConversationKey } from "nostr-tools/nip44";
import { now } from "./client.js";

const about = [["game", "net.example.dice"], ["version", "1.0.0"]];
const seal = (from, to, value) => encrypt(JSON.stringify(value), getConversationKey(from.secret, to.key));
const unseal = (to, event) => JSON.parse(decrypt(event.content, getConversationKey(to.secret, event.pubkey)));

/** One game from lobby to end. Each step waits until its event has reached the other side. */
export class Game {
  /** The events under the game's root that the relay must keep, in the order of play. */
  log = [];
  #lobbyID = randomUUID();
  #stamp = 0;
  #seed = randomBytes(32);
  #salt = randomBytes(16);
  #inbox;
  #feeds;

  /** The mode is "verified", or "casual", whose moves and deltas are ephemeral. */
  constructor(gm, players, mode) {
    Object.assign(this, { gm, players, mode });
    [this.messageKind, this.stateKind] = mode === "casual" ? [21600, 21601] : [2600, 2601];
    this.lobby = `32601:${gm.key}:${this.#lobbyID}`;
    this.seats = players.map((player) => ["p", player.key]);
  }

  async play(rounds) {
    await this.#gather();
    await this.#start();
    for (let seq = 1; seq <= rounds; seq++) await this.#playRound(seq);
    const reveal = { result: { winners: [] }, seed: this.#seed.toString("hex"), salt: this.#salt.toString("hex") };
    await this.#announce(2601, [["state", "end"], this.root, ...this.seats], JSON.stringify(reveal));
    await this.#writeHead(rounds);
  }

  async #gather() {
    this.#inbox = await this.gm.follow({ kinds: [2600, 21600], "#p": [this.gm.key], since: now() });
    await this.#writeLobby("open", []);
    for (const [seat, player] of this.players.entries()) {
      const responses = await player.follow({ kinds: [2600, 21600], "#p": [player.key], authors: [this.gm.key] });
      const join = await player.publish(this.messageKind, [["action", "join"], ["a", this.lobby], ["p", this.gm.key]]);
      assert.equal((await this.#inbox()).id, join.id);
      await this.#writeLobby("open", this.seats.slice(0, seat + 1));
      const tags = [["action", "response"], ["e", join.id], ["p", player.key]];
      const response = await this.gm.publish(this.messageKind, tags, JSON.stringify({ status: "accepted", lobby: this.lobby }));
      assert.equal((await responses()).id, response.id);
    }
  }

  async #start() {
    const commit = createHash("sha256").update(this.#seed).update(this.#salt).digest("hex");
    const tags = [["state", "start"], ["a", this.lobby], ...this.seats, ...about];
    this.start = await this.gm.publish(2601, tags, JSON.stringify({ config: {}, seed_commit: commit }));
    this.root = ["e", this.start.id, "", "root"];
    const active = await this.#writeLobby("active", [...this.seats, this.root]);
    await this.#writeHead(0);
    for (const player of this.players) {
      const lobbies = await player.query({ kinds: [32601], authors: [this.gm.key], "#d": [this.#lobbyID] });
      assert.deepEqual(lobbies.map((lobby) => lobby.id), [active.id]);
    }
    this.#feeds = await Promise.all(this.players.map((player) => player.follow({ kinds: [2601, 21601], "#e": [this.start.id] })));
  }

  async #playRound(seq) {
    const applied = [];
    for (const [seat, player] of this.players.entries()) {
      const move = { roll: seq + seat };
      const envelope = JSON.stringify({ seq, prev: this.log.findLast((event) => event.kind === 2601)?.id ?? this.start.id, data: move });
      const sent = await player.publish(this.messageKind, [["action", "move"], this.root, ["p", this.gm.key]], envelope);
      assert.equal((await this.#inbox()).content, envelope);
      if (sent.kind === 2600) this.log.push(sent);
      applied.push({ id: sent.id, move: JSON.parse(envelope) });
      await this.#announce(21601, [["state", "status"], this.root, ["seq", `${seq}`]], JSON.stringify({ seq, received: seat + 1 }));
    }
    const delta = JSON.stringify({ seq, applied, patch: {}, system: null });
    await this.#announce(this.stateKind, [["state", "delta"], this.root, ["seq", `${seq}`], ...this.seats], delta);
    const [holder] = this.players;
    const tags = [["state", "private"], this.root, ["seq", `${seq}`], ["p", holder.key]];
    const [received] = await this.#announce(this.stateKind, tags, seal(this.gm, holder, { hand: seq }));
    assert.deepEqual(unseal(holder, received), { hand: seq });
  }

  async #announce(kind, tags, content) {
    const event = await this.gm.publish(kind, tags, content);
    if (kind === 2601) this.log.push(event);
    const received = await Promise.all(this.#feeds.map((next) => next()));
    for (const copy of received) assert.equal(copy.id, event.id);
    return received;
  }

  // A rapid rewrite is dated a second after the last, so these run ahead of the clock.
  #rewrite(kind, tags, content) {
    this.#stamp = Math.max(now(), this.#stamp + 1);
    return this.gm.publish(kind, [...tags, ...about], JSON.stringify(content), this.#stamp);
  }

  #writeLobby(status, tags) {
    return this.#rewrite(32601, [["d", this.#lobbyID], ["visibility", "public"], ["status", status], ...tags], { mode: this.mode });
  }

  async #writeHead(seq) {
    this.head = await this.#rewrite(32602, [["d", this.start.id], this.root, ["seq", `${seq}`]], { seq, state: {} });
  }
}
