// Scalus is a ledger and a Plutus machine that share no code with the builder's.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const bytes = (hex) => Buffer.from(hex, "hex");

/** Its emulator has Cardano's parameters built in and no way to set them, so they are replaced in a copy in memory. */
function loadWith(params, costModels) {
  let source = readFileSync(require.resolve("scalus"), "utf8");
  const replace = (pattern, times, replacement) => {
    let count = 0;
    source = source.replaceAll(pattern, () => replacement(count++));
    assert.equal(count, times, `this version of Scalus does not have ${pattern} as expected`);
  };
  // Scala.js writes a 64-bit number as its low half, then its high half.
  const long = (n) => `${n | 0},${Math.floor(n / 2 ** 32)}`;
  replace(/(?<=function q3\(\)[^}]*Int32Array\(\[)100788,0,420,0,[^\]]*/g, 3, (i) => costModels[i].map(long).join());
  replace("155381,0,44,0,4310,0", 1, () => [params.minFeeConstant.ada.lovelace, params.minFeeCoefficient, params.minUtxoDepositCoefficient].map(long).join());
  replace("xwt(165e5,0,", 1, () => `xwt(${long(params.maxExecutionUnitsPerTransaction.memory)},`);
  // Only Cardano's own slot times get network id 1, which Vector has too.
  replace("r=ew(iw(),i,Id())?Zd():z5().n0()", 1, () => "r=Zd()");
  const module = {};
  new Function("module", "require", source)(module, require);
  return module.exports;
}

/** Takes Ogmios's protocol parameters. Its methods take evidence: see builder/internal/testbed/evidence.go. */
export function startLedger(params) {
  const costModels = [1, 2, 3].map((version) => params.plutusCostModels[`plutus:v${version}`]);
  const { Emulator, Scalus, SlotConfig } = loadWith(params, costModels);
  const slots = ({ systemStart }) => new SlotConfig(systemStart, 0, 1000);

  const submit = (evidence) => {
    const emulator = new Emulator(bytes(evidence.utxos), slots(evidence));
    emulator.setSlot(evidence.slot);
    return emulator.submitTx(bytes(evidence.tx));
  };
  const agreesWith = (evidence) => {
    const { isSuccess, error } = submit(evidence);
    assert.ok(isSuccess, `${evidence.tool}: ${error}`);
    const units = Scalus.evalPlutusScripts(bytes(evidence.tx), bytes(evidence.utxos), slots(evidence), costModels)
      .map(({ tag, index, budget }) => [`${tag.toLowerCase()} ${index}`, { Memory: Number(budget.memory), CPU: Number(budget.steps) }]);
    assert.deepEqual(Object.fromEntries(units), evidence.units, evidence.tool);
  };
  return { submit, agreesWith };
}
