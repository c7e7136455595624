// Runs the real binary on a free loopback port, with default settings and an empty data folder.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

// The name must not start with GAMERELAY_, since the relay refuses such a variable unless it is a setting.
function binary(folder) {
  if (process.env.RELAY_BINARY) return process.env.RELAY_BINARY;
  const path = join(folder, "gamerelay");
  execFileSync("go", ["build", "-o", path, "./cmd/gamerelay"], { cwd: join(import.meta.dirname, ".."), stdio: "inherit" });
  return path;
}

/** Starts a relay. Its stop fails unless the relay shuts down cleanly. */
export async function startRelay() {
  const folder = mkdtempSync(join(tmpdir(), "gamerelay-clients-"));
  const flags = ["--data", join(folder, "data"), "--listen", "127.0.0.1:0", "--metrics-listen=", "--log-level", "warn"];
  const child = spawn(binary(folder), ["serve", ...flags], { stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");
  process.once("exit", () => child.kill());
  async function stop() {
    child.kill();
    const [code] = await exited;
    rmSync(folder, { recursive: true });
    assert.equal(code, 0, "the relay's exit code");
  }
  for await (const line of createInterface(child.stdout)) {
    const [url] = line.match(/ws:\/\/\S+/) ?? [];
    if (url) return { url, stop };
  }
  await stop();
  throw new Error("the relay printed no address");
}
