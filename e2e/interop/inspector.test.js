import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { payee, run, runPackage, serve, signerPath, walletEnv } from "./support.js";

test("the Inspector calls both servers as setup registered them", async (t) => {
  const env = await walletEnv(t);
  await run(env, signerPath, "setup", "cursor", "--network", "devnet", "--remote", await serve(t));
  const config = join(env.HOME, ".cursor/mcp.json");
  const inspect = async (server, ...args) =>
    JSON.parse(await runPackage(env, "mcp-inspector", "--cli", "--config", config, "--server", server, ...args));
  const call = async (server, tool, ...args) =>
    (await inspect(server, "--method", "tools/call", "--tool-name", tool, ...args)).structuredContent;

  // --strict fails on a schema that some clients cannot use.
  for (const server of ["vector", "vector-signer"]) {
    assert.ok((await inspect(server, "--method", "tools/list", "--strict")).tools.length >= 4);
  }
  const balance = await call("vector", "vector_get_balance", "--tool-arg", `address=${payee}`);
  assert.equal(balance.lovelace, "0");
  const { address } = await call("vector-signer", "vector_signer_get_address");
  assert.equal(address, (await run(env, signerPath, "address")).trim());
});
