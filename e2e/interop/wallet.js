// A wallet made of cardano-serialization-lib alone. It reads, checks and signs what
// the builder makes, so the devnet accepts a transaction only if both agree on it.
import assert from "node:assert/strict";

import CSL from "@emurgo/cardano-serialization-lib-nodejs";

import { startLedger } from "./scalus.js";
import { connect, serve } from "./support.js";

const number = (value) => CSL.BigNum.from_str(String(value));
const ratio = (text) => {
  const [numerator, denominator = 1] = String(text).split("/");
  return CSL.UnitInterval.new(number(numerator), number(denominator));
};
const each = (list) => Array.from({ length: list?.len() ?? 0 }, (_, i) => list.get(i));

/** Starts a builder on a devnet that confirms at once. `built` collects the tools whose transactions were judged. */
export async function startChain(t) {
  const url = await serve(t, ["devnet", "--listen", "127.0.0.1:0", "--block-interval", "0"]);
  const upstreams = { VECTOR_OGMIOS_URL: url, VECTOR_KOIOS_URL: url, VECTOR_SUBMIT_URL: `${url}/api/submit/tx` };
  const builder = await connect(t, await serve(t, [], { ...upstreams, VECTOR_RATE_LIMIT_PER_MINUTE: "1000", VECTOR_TOOLSETS: "all" }));
  const post = async (path, body) => {
    const response = await fetch(url + path, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });
    assert.ok(response.ok, path);
    return response.json();
  };
  const rpc = async (method, params) => (await post("/", { jsonrpc: "2.0", method, params })).result;
  const query = (name, params) => rpc(`queryLedgerState/${name}`, params);
  const params = await query("protocolParameters");
  const systemStart = Date.parse(await rpc("queryNetwork/startTime"));
  return { builder, post, rpc, query, params, systemStart, ledger: startLedger(params), built: new Set() };
}

export async function fundedWallet(chain, gift = { amount: 1000 }) {
  const key = CSL.PrivateKey.generate_ed25519();
  const credential = CSL.Credential.from_keyhash(key.to_public().hash());
  const address = CSL.BaseAddress.new(1, credential, credential).to_address().to_bech32();
  await chain.post("/devnet/fund", { outputs: [{ address, ...gift }] });

  const run = async (tool, args) => {
    const built = await chain.builder(`build_${tool}`, { changeAddress: address, ...args });
    const tx = CSL.FixedTransaction.from_hex(built.txCbor);
    assert.equal(tx.transaction_hash().to_hex(), built.txHash, tool);
    assert.equal(Buffer.from(tx.raw_body()).toString("hex"), built.txBody, tool);
    tx.sign_and_add_vkey_signature(key);
    const reencoded = CSL.Transaction.from_hex(tx.to_hex());
    assert.equal(reencoded.body().to_hex(), built.txBody, `${tool}: a wallet that encodes the body again keeps its hash`);
    await checkCosts(chain, reencoded, built, tool);
    chain.ledger.agreesWith({ tool, ...(await evidenceOf(chain, tx.to_hex())) });
    assert.equal((await chain.builder("submit_transaction", { signedTxCbor: tx.to_hex() })).txHash, built.txHash);
    assert.equal((await chain.builder("await_transaction", { txHash: built.txHash })).status, "confirmed");
    chain.built.add(`vector_build_${tool}`);
    return built;
  };
  return { address, key, run };
}

/** Gathers from the devnet what another ledger needs to judge a transaction. */
export async function evidenceOf(chain, tx) {
  const body = CSL.Transaction.from_hex(tx).body();
  const utxos = await lookUp(chain, body.inputs(), body.collateral(), body.reference_inputs());
  const entries = utxos.map((utxo) => CSL.TransactionInput.new(CSL.TransactionHash.from_hex(utxo.transaction.id), utxo.index).to_hex() + outputOf(utxo).to_hex());
  const used = await chain.rpc("evaluateTransaction", { transaction: { cbor: tx } });
  return {
    tx,
    utxos: `b8${entries.length.toString(16).padStart(2, "0")}${entries.join("")}`,
    slot: (await chain.query("tip")).slot,
    systemStart: chain.systemStart,
    units: Object.fromEntries(used.map(({ validator, budget }) => [`${validator.purpose} ${validator.index}`, { Memory: budget.memory, CPU: budget.cpu }])),
  };
}

const scriptMakers = { "plutus:v1": "new", "plutus:v2": "new_v2", "plutus:v3": "new_v3" };

function outputOf({ address, value: { ada, ...policies }, datum, datumHash, script }) {
  const value = CSL.Value.from_json(JSON.stringify({ coin: ada.lovelace, multiasset: policies }, (_, v) => (typeof v === "number" ? String(v) : v)));
  const output = CSL.TransactionOutput.new(CSL.Address.from_bech32(address), value);
  if (datum) output.set_plutus_data(CSL.PlutusData.from_hex(datum));
  else if (datumHash) output.set_data_hash(CSL.DataHash.from_hex(datumHash));
  if (script) output.set_script_ref(CSL.ScriptRef.new_plutus_script(CSL.PlutusScript[scriptMakers[script.language]](Buffer.from(script.cbor, "hex"))));
  return output;
}

async function lookUp(chain, ...lists) {
  const inputs = new Map(lists.flatMap(each).map((input) => [input.to_hex(), { transaction: { id: input.transaction_id().to_hex() }, index: input.index() }]));
  const utxos = await chain.query("utxo", { outputReferences: [...inputs.values()] });
  assert.equal(utxos.length, inputs.size);
  return utxos;
}

// The builder pays for one byte more than the ledger's rule asks, and a fee of
// another width can add one or two.
const spareBytes = 3;

async function checkCosts(chain, tx, built, tool) {
  const { params } = chain;
  const body = tx.body();
  const prices = params.scriptExecutionPrices;
  const minimum = [
    CSL.min_fee(tx, CSL.LinearFee.new(number(params.minFeeCoefficient), number(params.minFeeConstant.ada.lovelace))),
    CSL.min_script_fee(tx, CSL.ExUnitPrices.new(ratio(prices.memory), ratio(prices.cpu))),
    CSL.min_ref_script_fee(await referenceScriptBytes(chain, body), ratio(params.minFeeReferenceScripts.base)),
  ].reduce((sum, part) => sum + Number(part.to_str()), 0);
  assert.equal(body.fee().to_str(), built.fee, tool);
  const spare = Number(built.fee) - minimum;
  assert.ok(spare >= 0 && spare <= spareBytes * params.minFeeCoefficient, `${tool}: the fee is ${built.fee} and the minimum ${minimum}`);

  const perByte = CSL.DataCost.new_coins_per_byte(number(params.minUtxoDepositCoefficient));
  for (const output of each(body.outputs())) {
    assert.ok(!output.amount().coin().less_than(CSL.min_ada_for_output(output, perByte)), `${tool}: an output is below the minimum`);
  }
}

async function referenceScriptBytes(chain, body) {
  const utxos = await lookUp(chain, body.inputs(), body.reference_inputs());
  return utxos.reduce((sum, { script }) => sum + (script?.cbor.length ?? 0) / 2, 0);
}
