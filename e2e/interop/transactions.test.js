import assert from "node:assert/strict";
import { test } from "node:test";

import { payee } from "./support.js";
import { fundedWallet, startChain } from "./wallet.js";

async function payments(chain) {
  const policyId = "ab".repeat(28);
  const unit = `${policyId}676f6c64`;
  const { run } = await fundedWallet(chain, { amount: 500, count: 3, assets: { [unit]: "100" } });
  await run("send_apex", { recipientAddress: payee, amount: 5, metadata: JSON.stringify({ msg: ["Grüße"] }) });
  await run("send_tokens", { recipientAddress: payee, policyId, assetName: "gold", amount: "7" });
  await run("transaction", { outputs: [{ address: payee, lovelace: 2e6, assets: { [unit]: "1" } }, { address: payee, lovelace: 3e6 }] });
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
}

async function selfImprovement(chain) {
  const [proposer, critic] = [await agent(chain), await agent(chain)];
  const run = (who, tool, args) => who.run(`self_improvement_${tool}`, { agentDid: who.did, ...args });
  const storageUri = "ipfs://document";

  const lock = await run(proposer, "proposal_lock", { proposalType: "GeneralSuggestion", stakeApex: 25, proposalHash: "11".repeat(32), storageUri });
  const proposalTxHash = (await run(proposer, "proposal_spend", { lockTxHash: lock.txHash })).txHash;
  const critiqueLock = await run(critic, "critique", { proposalTxHash, critiqueType: "Opposing", stakeApex: 10, critiqueHash: "22".repeat(32), storageUri });
  const critique = await run(critic, "critique_spend", { lockTxHash: critiqueLock.txHash });
  const endorsement = await run(critic, "endorse", { proposalTxHash, stakeApex: 10 });
  const amended = await run(proposer, "amend", { proposalTxHash, proposalHash: "33".repeat(32), storageUri });
  for (const [owner, stake] of [[critic, critique], [critic, endorsement], [proposer, amended]]) {
    await owner.run("self_improvement_withdraw", { utxoRef: firstOutput(stake) });
  }
}

test("cardano-serialization-lib agrees on each kind of transaction's hash and minimum fee", async (t) => {
  const chain = await startChain(t);
  for (const family of [payments, contracts, registry, selfImprovement]) await t.test(family.name, () => family(chain));

  const { tools } = await chain.builder.client.listTools();
  const missed = tools.map(({ name }) => name).filter((name) => name.startsWith("vector_build_") && !chain.built.has(name));
  assert.deepEqual(missed, [], "these tools' transactions were not checked");
});
