import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";

import { connect, here, payee, runPackage, walletEnv } from "./support.js";

const sums = readFileSync(here("dist/SHA256SUMS"), "utf8").trim().split("\n").map((line) => line.split(/\s+/));

test("the archive and both bundles match their checksums", () => {
  assert.equal(sums.length, 3);
  for (const [sum, name] of sums) {
    assert.equal(createHash("sha256").update(readFileSync(here("dist", name))).digest("hex"), sum, name);
  }
});

test("both bundles validate, and pay when started as their manifests say", async (t) => {
  const env = await walletEnv(t);
  const install = async (program) => {
    const [, bundle] = sums.find(([, name]) => name.startsWith(program));
    const extensionPath = join(env.HOME, program);
    await runPackage(env, "mcpb", "unpack", here("dist", bundle), extensionPath);
    assert.match(await runPackage(env, "mcpb", "validate", join(extensionPath, "manifest.json")), /validation passes/);
    const manifest = JSON.parse(readFileSync(join(extensionPath, "manifest.json")));
    const server = await getMcpConfigForManifest({
      manifest, extensionPath, systemDirs: {}, userConfig: { network: "devnet" }, pathSeparator: "/",
    });
    assert.equal(server.env.VECTOR_NETWORK, "devnet");
    const call = await connect(t, { ...server, env: { HOME: env.HOME, ...server.env } });
    assert.equal(call.client.getServerVersion().version, manifest.version);
    return call;
  };
  const builder = await install("vector-builder");
  const signer = await install("vector-signer");
  await builder("devnet_fund", { amount: 50 });
  const { txHash } = await builder("pay", { to: payee, amount: 5, idempotencyKey: "bundle" });
  assert.equal((await builder("get_balance", { address: payee })).lovelace, "5000000");
  assert.ok(JSON.stringify(await signer("signer_get_activity")).includes(txHash), "both bundles use one wallet and log");
});
