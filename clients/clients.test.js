import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { unwrapEvent, wrapEvent } from "nostr-tools/nip59";
import { ids, now } from "./client.js";
import { Game } from "./game.js";
import { NDKClient, ReferenceNDKClient } from "./ndk.js";
import { NostrToolsClient } from "./nostr-tools.js";
import { startRelay } from "./relay.js";

// The relay pings every 30 s. After 30 s of silence NDK 2.15 sends a probe, and gives up 5 s later.
// NDK 3 waits for two minutes.
const idleMilliseconds = 37_000;

let relay;
before(async () => (relay = await startRelay()));
after(() => relay.stop());

const open = (t, Library, count) => Promise.all(Array.from({ length: count }, () => Library.open(t, relay.url)));
const labelled = (messages, label) => messages.filter((message) => message[0] === label);

async function staysLiveWhileIdle(t, Library) {
  const [listener, sender] = await open(t, Library, 2);
  const next = await listener.follow({ kinds: [21602], authors: [sender.key] });
  const { socket } = listener;
  await sleep(idleMilliseconds);
  const request = await sender.publish(21602, [["game", "net.example.dice"]]);
  assert.equal((await next()).id, request.id);
  assert.equal(listener.socket, socket, "the library reconnected");
  assert.ok(socket.pings > 0, "the relay sent no ping");
  if (Library === ReferenceNDKClient) {
    const [, probe] = labelled(socket.sent, "REQ").find(([, , filter]) => filter.kinds[0] === 99999);
    assert.ok(labelled(socket.received, "EOSE").some(([, id]) => id === probe), "NDK's probe got no EOSE");
  }
}

async function playsGame(t, Library, mode) {
  const [gm, spectator, ...players] = await open(t, Library, 4);
  const game = new Game(gm, players, mode);
  await game.play(3);
  const { id } = game.start;
  assert.deepEqual(ids(await spectator.query({ ids: [id] })), [id]);
  assert.deepEqual(ids(await spectator.query({ kinds: [32602], authors: [gm.key], "#d": [id] })), [game.head.id]);
  assert.deepEqual(ids(await spectator.query({ kinds: [2600, 2601, 21600, 21601], "#e": [id] })), ids(game.log));
}

async function receivesGiftWraps(t, Library) {
  const [sender, recipient, stranger] = await open(t, Library, 3);
  const inbox = { kinds: [1059], "#p": [recipient.key] };
  const sendWrap = (content) => sender.send(wrapEvent({ kind: 14, content, tags: [] }, sender.secret, recipient.key));
  await sendWrap("stored");
  await assert.rejects(sender.query(inbox), /auth-required:/);

  await Promise.all([recipient.authenticate(), stranger.authenticate()]);
  const next = await recipient.follow(inbox);
  const nextOfStranger = await stranger.follow({ kinds: [1059, 1111], "#p": [recipient.key] });
  await sendWrap("live");
  for (const content of ["stored", "live"]) assert.equal(unwrapEvent(await next(), recipient.secret).content, content);
  const comment = await sender.publish(1111, [["p", recipient.key]], "public");
  assert.equal((await nextOfStranger()).id, comment.id, "a stranger got a wrap");
}

async function counts(t) {
  const [author, reader] = await open(t, NostrToolsClient, 2);
  for (const kind of [7, 7, 1111]) await author.publish(kind, [], crypto.randomUUID());
  const authors = [author.key];
  assert.equal(await reader.count({ authors, kinds: [7] }), 2);
  assert.equal(await reader.count({ authors, kinds: [7] }, { authors }), 3);
  assert.equal(await reader.count({ authors, kinds: [0] }), 0);
}

async function syncs(t) {
  const [client] = await open(t, NostrToolsClient, 1);
  // Enough for fingerprints, not just lists of ids, and with several events in each second.
  const events = Array.from({ length: 120 }, (_, i) => client.sign(1111, [], `${i}`, now() - (i % 40)));
  const [unsent, unknown] = [events.slice(0, 7), events.slice(-5)];
  await Promise.all(events.slice(unsent.length).map((event) => client.send(event)));
  const filter = { authors: [client.key] };

  const { onlyHere, onlyThere } = await client.reconcile(filter, events.slice(0, -unknown.length));
  assert.deepEqual(onlyHere.sort(), ids(unsent).sort());
  assert.deepEqual(ids(await client.query({ ids: onlyThere })).sort(), ids(unknown).sort());
  assert.equal(onlyThere.length, unknown.length);
  await Promise.all(unsent.map((event) => client.send(event)));
  assert.deepEqual(await client.reconcile(filter, events), { onlyHere: [], onlyThere: [] });
}

const libraries = Object.entries({ "nostr-tools": NostrToolsClient, NDK: NDKClient, "NDK 2.15": ReferenceNDKClient });

// The idle tests wait beside the others. Those run one at a time, since signing
// blocks this process and would count against the libraries' timeouts.
describe("real clients", { concurrency: true, timeout: 120_000 }, () => {
  for (const [name, Library] of libraries) {
    test(`${name} keeps a subscription through ${idleMilliseconds / 1000} s of silence`, (t) => staysLiveWhileIdle(t, Library));
  }
  describe("meanwhile", { concurrency: 1 }, () => {
    for (const [name, Library] of libraries) {
      test(`${name} plays a verified game and reads its log`, (t) => playsGame(t, Library, "verified"));
      test(`${name} plays a casual game, whose turns are not kept`, (t) => playsGame(t, Library, "casual"));
      test(`${name} authenticates and alone receives its gift wraps`, (t) => receivesGiftWraps(t, Library));
    }
    test("nostr-tools counts", counts);
    test("nostr-tools syncs by NIP-77", syncs);
  });
});
