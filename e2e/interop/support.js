// Starts the real binaries, and other people's tools, each with a scratch home
// and no inherited environment.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

export const here = (...path) => join(import.meta.dirname, ...path);
export const builderPath = here("../../bin/vector-builder");
export const signerPath = here("../../bin/vector-signer");

export function scratchEnv(t) {
  const home = mkdtempSync(join(tmpdir(), "interop-"));
  t.after(() => rmSync(home, { recursive: true, force: true }));
  return { HOME: home, PATH: dirname(process.execPath), VECTOR_NETWORK: "devnet" };
}

export async function run(env, program, ...args) {
  try {
    return (await promisify(execFile)(program, args, { env, cwd: env.HOME })).stdout;
  } catch (error) {
    assert.fail(`${error.message}\n${error.stdout}`);
  }
}

export const runPackage = (env, name, ...args) => run(env, here("node_modules/.bin", name), ...args);

/** Makes a home that holds a fresh wallet. */
export async function walletEnv(t) {
  const env = scratchEnv(t);
  await run(env, signerPath, "init", "--store", "file", "--mnemonic-out", "mnemonic");
  return env;
}

/** Runs the builder's program, by default with an embedded devnet, and resolves to its URL. */
export function serve(t, args = [], env = {}) {
  env = { ...scratchEnv(t), PORT: "0", VECTOR_SCRIPTS_DIR: process.env.VECTOR_SCRIPTS_DIR, ...env };
  return start(t, builderPath, args, env, /url=(http:\S+)\s/);
}

/** Runs a signer with a fresh wallet on a socket, and resolves to the socket's path. */
export async function serveSigner(t) {
  const env = await walletEnv(t);
  return start(t, signerPath, ["serve", "--socket", join(env.HOME, "signer.sock")], env, /listening socket=(\S+)\s/);
}

/** Runs a server until the test ends, and resolves to what `announcement` captures in its log. */
function start(t, program, args, env, announcement) {
  const server = spawn(program, args, { env, cwd: env.HOME, stdio: ["ignore", "ignore", "pipe"] });
  t.after(() => server.kill());
  return new Promise((resolve, reject) => {
    let log = "";
    server.on("error", reject).on("exit", () => reject(new Error(log)));
    server.stderr.on("data", (text) => {
      const found = (log += text).match(announcement);
      if (found) resolve(found[1]);
    });
  });
}

export const currentSdk = (mode) => ({
  client: (info) => new Client(info, { versionNegotiation: { mode } }),
  Http: StreamableHTTPClientTransport,
  Stdio: StdioClientTransport,
});

/**
 * Connects to a URL or a command, and resolves to a function that calls a tool
 * which must succeed. Listing first makes the SDK check each result's schema.
 */
export async function connect(t, server, sdk = currentSdk("auto")) {
  const client = sdk.client({ name: "vector-mcp-interop", version: "1" });
  await client.connect(typeof server === "string" ? new sdk.Http(new URL(server)) : new sdk.Stdio({ ...server, stderr: "ignore" }));
  t.after(() => client.close());
  for (const tool of (await client.listTools()).tools) assert.ok(tool.outputSchema, tool.name);
  const call = async (name, args = {}) => {
    const result = await client.callTool({ name: `vector_${name}`, arguments: args });
    assert.ok(!result.isError, `${name}: ${result.content[0].text}`);
    return result.structuredContent;
  };
  return Object.assign(call, { client });
}

export const payee =
  "addr1qyqt0pru382hy9vjlsxv3ye02z50sfvt8xunscg5pgden77z73dpdfng2ctw2ekqplqgrljelz7h4dneac27nn3qx3rqrhqvwd";

/** Pays 5 AP3X by the short hand-off, on a devnet where the payee has nothing. */
export async function pay(builder, signer) {
  const { address } = await signer("signer_get_address");
  await builder("devnet_fund", { address, amount: 50 });
  const { txHash, txBody } = await builder("build_send_apex", { changeAddress: address, recipientAddress: payee, amount: 5 });
  const { witness } = await signer("signer_sign", { txHash, txBody });
  await builder("submit_transaction", { txHash, witness });
  await builder("await_transaction", { txHash });
  assert.equal((await builder("get_balance", { address: payee })).lovelace, "5000000");
}
