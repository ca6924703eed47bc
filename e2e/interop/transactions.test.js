import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

import CSL from "@emurgo/cardano-serialization-lib-nodejs";

import { here, payee } from "./support.js";
import { evidenceOf, fundedWallet, startChain } from "./wallet.js";

async function payments(chain) {
  const policyId = "ab".repeat(28);
  const unit = `${policyId}676f6c64`;
  const { run } = await fundedWallet(chain, { amount: 500, count: 3, assets: { [unit]: "100" } });
  await run("send_apex", { recipientAddress: payee, amount: 5, metadata: JSON.stringify({ msg: ["Grüße"] }) });
  await run("send_tokens", { recipientAddress: payee, policyId, assetName: "gold", amount: "7" });
  await run("transaction", { outputs: [{ address: payee, lovelace: 2e6, assets: { [unit]: "1" } }, { address: payee, lovelace: 3e6 }] });
  await run("document_publish", { type: "claim", text: JSON.stringify({ claim: "Grüße ".repeat(30) }) });
  await run("consolidate", {});
  await run("send_apex", { recipientAddress: payee, sendAll: true, includeTokens: true });
}

// Validators that accept anything.
const validators = { PlutusV1: "480100002221200101", PlutusV2: "480100002221200101", PlutusV3: "450101002499" };
const firstOutput = ({ txHash }) => ({ txHash, outputIndex: 0 });

async function contracts(chain) {
  const { run } = await fundedWallet(chain);
  for (const [scriptType, scriptCbor] of Object.entries(validators)) {
    const attached = { scriptType, scriptCbor };
    const deployed = await run("deploy_contract", { ...attached, initialDatum: "182a" });
    await run("interact_contract", { ...attached, action: "spend", datum: "182a", utxoRef: firstOutput(deployed), validFrom: "now" });

    const scriptRef = (await run("deploy_contract", { ...attached, publish: true })).utxo;
    const locked = await run("interact_contract", { scriptRef, action: "lock", datum: "182a" });
    await run("interact_contract", { scriptRef, action: "spend", datum: "182a", utxoRef: firstOutput(locked) });
  }
}

async function agent(chain) {
  const wallet = await fundedWallet(chain);
  const profile = { name: "Surveyor", description: "Maps things. ".repeat(10), capabilities: ["maps"], framework: "none", endpoint: "" };
  return { ...wallet, did: (await wallet.run("register_agent", profile)).did };
}

async function registry(chain) {
  const [{ run, did }, heir] = [await agent(chain), await fundedWallet(chain)];
  await run("update_agent", { agent_id: did, name: "Cartographer" });
  await heir.run("message_agent", { agent_id: did, message_type: "inquiry", payload: "Is it for sale? ".repeat(10) });
  await run("transfer_agent", { agent_id: did, new_owner_address: heir.address });
  await heir.run("deregister_agent", { agent_id: did });

  if (process.env.VECTOR_SCRIPTS_DIR) return; // the deployed validator adopts only mainnet's own agents
  const old = await agent(chain);
  await old.run("identity_adopt", { did: old.did, controller: old.key.to_public().to_hex() });
}

async function compositions(chain) {
  const { run, key } = await fundedWallet(chain);
  const closesAt = new Date(Date.now() + 3600e3).toISOString();
  const { policyId } = await run("mint", { assetName: "Gold", quantity: 9, closesAt, metadata: { name: "Gold" } });
  await run("mint", { assetName: "(333) USDX", quantity: 5, metadata: { name: "USDX" } });

  const [v2, v3] = ["PlutusV2", "PlutusV3"].map((scriptType) => ({ scriptType, scriptCbor: validators[scriptType] }));
  const [first, second] = [await run("deploy_contract", v2), await run("deploy_contract", v3)];
  await run("transaction", {
    scriptInputs: [{ utxo: first.utxo, redeemer: "01" }, { utxo: second.utxo }],
    mint: [{ policyId, assetName: "Gold", quantity: -2 }, { policyId: second.scriptHash, assetName: "Tin", quantity: 1 }],
    outputs: [{ address: second.scriptAddress, datum: { int: 1 } }],
    requiredSigners: [key.to_public().hash().to_hex()],
    metadata: { 1967: { nonce: 1 } },
  });

  const { address } = await chain.builder("make_shared_wallet", { keys: [key.to_public().hash().to_hex()], required: 1 });
  await run("send_apex", { recipientAddress: address, amount: 9 });
  await run("send_apex", { changeAddress: address, recipientAddress: payee, amount: 2 });
}

/** The Go tests of the other families leave their transactions in evidence/. */
function recorded(chain) {
  const files = readdirSync(here("evidence"));
  const counts = new Map();
  for (const file of files) {
    const evidence = JSON.parse(readFileSync(here("evidence", file)));
    counts.set(evidence.tool, (counts.get(evidence.tool) ?? 0) + 1);
    if (counts.get(evidence.tool) > mostOfOneTool) continue;
    chain.ledger.agreesWith(evidence);
    chain.built.add(evidence.tool);
  }
}

const mostOfOneTool = Number(process.env.VECTOR_TEST_EVIDENCE_PER_TOOL ?? 5);

test("other libraries accept a transaction from every build tool, and agree on its hash, fee and execution units", async (t) => {
  const chain = await startChain(t);
  for (const family of [payments, contracts, compositions, registry, recorded]) await t.test(family.name, () => family(chain));

  const { tools } = await chain.builder.client.listTools();
  const missed = tools.map(({ name }) => name).filter((name) => name.startsWith("vector_build_") && !chain.built.has(name));
  assert.deepEqual(missed, process.env.VECTOR_SCRIPTS_DIR ? ["vector_build_identity_adopt"] : [], "these tools' transactions were not checked");
});

test("Scalus rejects a wrong key and a low fee", async (t) => {
  const chain = await startChain(t);
  const { address, key } = await fundedWallet(chain);
  const built = await chain.builder("build_send_apex", { changeAddress: address, recipientAddress: payee, amount: 5 });
  const judge = async (signer, discount) => {
    const changed = JSON.parse(CSL.Transaction.from_hex(built.txCbor).to_json());
    const { body } = changed;
    body.fee = String(body.fee - discount);
    body.outputs[0].amount.coin = String(Number(body.outputs[0].amount.coin) + discount);
    const tx = CSL.FixedTransaction.from_hex(CSL.Transaction.from_json(JSON.stringify(changed)).to_hex());
    tx.sign_and_add_vkey_signature(signer);
    return chain.ledger.submit(await evidenceOf(chain, tx.to_hex()));
  };
  assert.ok((await judge(key, 0)).isSuccess);
  assert.match((await judge(CSL.PrivateKey.generate_ed25519(), 0)).error, /missing.*key/i);
  // That fee would be enough on Cardano, so this shows that Vector's prices are in force.
  assert.match((await judge(key, 400)).error, /fee/i);
});
