import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";

import { builderPath, here, run, serveSigner, signerPath, walletEnv } from "./support.js";

// Claude Code runs in a network namespace of its own, which has only loopback.
const offline = ["--net", "--map-root-user"];
const skip = !process.env.CI && spawnSync("unshare", [...offline, "true"]).status !== 0 && "needs Linux user namespaces";

async function claudeCode(t) {
  const { HOME, PATH } = await walletEnv(t);
  const env = { HOME, PATH: `${PATH}:/usr/bin:/bin` };
  const wrapper = here("node_modules/@anthropic-ai/claude-code/cli-wrapper.cjs");
  const mcp = (...args) => run(env, "unshare", ...offline, process.execPath, wrapper, "mcp", ...args);
  const assertConnected = async () => {
    const listed = await mcp("list");
    for (const server of ["vector", "vector-signer"]) assert.match(listed, new RegExp(`^${server}: .* [✓✔√] Connected$`, "m"));
  };
  return { env, mcp, assertConnected };
}

test("Claude Code connects to both servers after claude mcp add", { skip }, async (t) => {
  const { mcp, assertConnected } = await claudeCode(t);
  await mcp("add", "--scope", "user", "vector", "--env", "VECTOR_NETWORK=devnet", "--", builderPath, "--stdio");
  await mcp("add", "--scope", "user", "vector-signer", "--env", "VECTOR_NETWORK=devnet", "--", signerPath);
  await assertConnected();
});

test("Claude Code connects to both servers after setup", { skip }, async (t) => {
  const { env, assertConnected } = await claudeCode(t);
  await run(env, signerPath, "setup", "claude-code", "--network", "devnet");
  await assertConnected();
});

test("Claude Code connects to a signer behind a socket", { skip }, async (t) => {
  const { env, assertConnected } = await claudeCode(t);
  await run(env, signerPath, "setup", "claude-code", "--network", "devnet", "--socket", await serveSigner(t));
  await assertConnected();
});

test("setup names a project in which Claude Code prefers an earlier entry", { skip }, async (t) => {
  const { env, mcp, assertConnected } = await claudeCode(t);
  await mcp("add", "vector-signer", "--", "/bin/false");
  const { stderr } = spawnSync(signerPath, ["setup", "claude-code", "--network", "devnet"], { env, encoding: "utf8" });
  assert.ok(stderr.includes(`In "${env.HOME}", Claude Code prefers`), stderr);
  assert.match(await mcp("list"), /^vector-signer: \/bin\/false/m);
  await mcp("remove", "--scope", "local", "vector-signer");
  await assertConnected();
});
