// The server renders everything. This script only fetches a page again and swaps
// the regions that changed, so no text from an event is ever made into markup here.

const find = (selector, root = document) => root.querySelector(selector);
const findAll = (selector, root = document) => [...root.querySelectorAll(selector)];
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const socketAddress = location.origin.replace(/^http/, "ws");
const focusable = "a[href], button, summary, [tabindex]";

async function fetchPage(url, options) {
  const response = await fetch(url, options);
  if (!response.ok) throw new Error(`${url}: ${response.status}`);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// swap replaces the regions that differ, and keeps the focus and any open details.
function swap(page) {
  for (const next of findAll("[data-region]", page)) {
    const current = document.getElementById(next.id);
    if (!current) continue;
    for (const open of findAll("details[open]", current)) page.getElementById(open.id)?.toggleAttribute("open", true);
    if (current.isEqualNode(next)) continue;

    const focused = current.contains(document.activeElement) && document.activeElement;
    const place = findAll(focusable, current).indexOf(focused);
    const news = find("[data-announce]", next)?.textContent;
    if (news) find("#announcer").textContent = news;
    current.replaceWith(next);
    if (!focused) continue;
    const candidates = findAll(focusable, next);
    const isSame = (other) => (focused.id ? other.id === focused.id : other.isEqualNode(focused));
    (candidates.find(isSame) ?? candidates[place])?.focus({ preventScroll: true });
  }
}

// Casual games. Their rounds exist only on the socket, so the page keeps those it has seen.
const maxWatched = 200;
const watchedRounds = new Map(); // by seq
const heardMoves = new Map(); // by id
let watchedTable = null;

function remember(map, key, value) {
  map.set(key, value);
  if (map.size > maxWatched) map.delete(map.keys().next().value);
}

const seqOf = (round) => Number(round.dataset.seq);
const isActive = (page = document) => find("#game", page)?.dataset.status === "active";

// addWatched completes a game's page with what the server cannot know.
function addWatched(page) {
  const list = find("#rounds:not([data-past])", page);
  if (!list) return;
  const stored = [...list.children];
  const watched = [...watchedRounds.values()].filter((round) => !stored.some((other) => seqOf(other) === seqOf(round)));
  const rounds = [...stored, ...watched.map((round) => round.cloneNode(true))].sort((a, b) => seqOf(b) - seqOf(a));
  const shown = findAll("#rounds > li").map(seqOf);
  for (const round of rounds) round.classList.toggle("new", !shown.includes(seqOf(round)));
  list.replaceChildren(...rounds.slice(0, maxWatched));
  if (isActive(page) && watchedTable && watchedTable.seq >= seqOf(rounds[0])) find("#table", page).replaceWith(watchedTable.node.cloneNode(true));
}

async function showCasualRound(delta) {
  const moves = [...heardMoves.values()].filter((move) => delta.content.includes(move.id));
  const answer = await fetchPage(`${location.pathname}/round`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify([delta, ...moves]),
  });
  const round = find("#rounds > li", answer);
  remember(watchedRounds, seqOf(round), round);
  if (!watchedTable || seqOf(round) >= watchedTable.seq) watchedTable = { seq: seqOf(round), node: find("#table", answer) };
  show(document.cloneNode(true));
}

function show(page) {
  addWatched(page);
  swap(page);
  const audit = find("a[data-at-once]");
  if (audit && location.href !== audit.href) follow(audit);
}

// refresh runs one fetch at a time, and folds the calls that come meanwhile into one more.
let isRefreshing = false;
let isStale = false;
async function refresh() {
  isStale = true;
  if (isRefreshing || document.hidden) return;
  isRefreshing = true;
  while (isStale) {
    isStale = false;
    await fetchPage(find("#game")?.dataset.source ?? location.href).then(show, console.warn);
    await pause(200);
  }
  isRefreshing = false;
}

function hear(event, gm) {
  const state = event.tags.find((tag) => tag[0] === "state")?.[1];
  if (event.kind === 21600) remember(heardMoves, event.id, event);
  else if (event.pubkey !== gm || state === "private" || state === "status") return;
  else if (event.kind === 2601) refresh();
  else if (state === "delta") showCasualRound(event).catch(console.warn);
}

function watchGame(retryIn = 1000) {
  const { id, gm } = find("#game").dataset;
  const socket = new WebSocket(socketAddress);
  let players = null;
  // Asking again under the same name replaces the subscription, for those who join later.
  const subscribe = () => {
    const seated = find("#table").dataset.players.trim();
    if (seated === players) return;
    players = seated;
    socket.send(JSON.stringify(["REQ", "moves", { kinds: [21600], authors: seated.split(" "), "#e": [id], limit: 0 }]));
  };
  socket.onopen = () => {
    subscribe();
    socket.send(JSON.stringify(["REQ", "states", { kinds: [2601, 21601], authors: [gm], "#e": [id], limit: 0 }]));
  };
  socket.onmessage = ({ data }) => {
    const [type, subscription, event] = JSON.parse(data);
    if (type === "EVENT") {
      hear(event, gm);
      subscribe();
    } else if (type === "CLOSED" && subscription === "states") {
      socket.close();
    } else if (type === "EOSE" && subscription === "states") {
      retryIn = 1000;
      document.body.dataset.link = "open";
      refresh(); // for whatever happened since the page was rendered
    }
  };
  socket.onclose = async () => {
    document.body.dataset.link = "lost";
    await pause(retryIn * (1 + Math.random()));
    if (isActive()) watchGame(Math.min(2 * retryIn, 30000));
  };
}

// follow opens a link to another state of this page in place. The latest one wins.
async function follow({ href }) {
  history.replaceState(null, "", href);
  try {
    const page = await fetchPage(href);
    if (location.href === href) show(page);
  } catch {
    location.reload();
  }
}

async function copy(button) {
  const text = button.dataset.copy;
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    prompt("Copy this:", text); // there is no clipboard without HTTPS
    return;
  }
  button.textContent = find("#announcer").textContent = "Copied";
  await pause(1500);
  button.textContent = "Copy";
}

const isPlain = (event) => !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey);

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-copy]");
  const link = event.target.closest("a[data-swap][href]");
  if (button) copy(button);
  if (link && isPlain(event)) {
    event.preventDefault();
    follow(link);
  }
});

document.addEventListener("keydown", (event) => {
  if (isPlain(event)) findAll("a[data-key]").find((link) => link.dataset.key === event.key)?.click();
});

// A proxy may hide from the relay the address that the visitor used.
const guessed = find("[data-guessed]");
if (guessed) guessed.textContent = guessed.nextElementSibling.dataset.copy = socketAddress;

const seconds = Number(find("main").dataset.refresh);
if (seconds) {
  const renew = () => (!find("#game") || isActive()) && refresh();
  setInterval(renew, seconds * 1000);
  document.addEventListener("visibilitychange", renew);
}
if (isActive()) watchGame();
else if (find("a[data-at-once]")) follow(find("a[data-at-once]"));
