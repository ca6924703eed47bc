// CIP-8 both ways: two outside libraries verify the signer's messages, and the builder
// verifies what one of them signs.
import assert from "node:assert/strict";
import { test } from "node:test";

import verifyDataSignature from "@cardano-foundation/cardano-verify-datasignature";
import MS from "@emurgo/cardano-message-signing-nodejs";
import CSL from "@emurgo/cardano-serialization-lib-nodejs";

import { builderPath, connect, scratchEnv, signerPath, walletEnv } from "./support.js";

const hex = (bytes) => Buffer.from(bytes).toString("hex");
const fromHex = (text) => Buffer.from(text, "hex");
const label = (n) => MS.Label.new_int(MS.Int.new_i32(n));
const messages = ["Hello", " Grüße, 世界\r\nNonce: 42\n", "x".repeat(4096)];

test("both libraries verify the signer's messages", async (t) => {
  const signer = await connect(t, { command: signerPath, env: await walletEnv(t) });
  for (const name of ["wallet", "party-0"]) {
    for (const message of messages) {
      const { signature, key, address } = await signer("signer_sign_message", { message, key: name });
      assert.ok(verifyDataSignature(signature, key, message, address));
      assert.ok(!verifyDataSignature(signature, key, `${message}!`, address));

      const envelope = MS.COSESign1.from_bytes(fromHex(signature));
      const publicKey = CSL.PublicKey.from_bytes(MS.COSEKey.from_bytes(fromHex(key)).header(label(-2)).as_bytes());
      assert.ok(publicKey.verify(envelope.signed_data().to_bytes(), CSL.Ed25519Signature.from_bytes(envelope.signature())));
      assert.equal(Buffer.from(envelope.payload()).toString(), message);
      const named = envelope.headers().protected().deserialized_headers().header(MS.Label.new_text("address"));
      assert.equal(CSL.Address.from_bytes(named.as_bytes()).to_bech32(), address);
    }
  }
});

/** Signs as a wallet's signData does. */
function signData(secret, address, message, { hashed, detached }) {
  const header = MS.HeaderMap.new();
  header.set_algorithm_id(MS.Label.from_algorithm_id(MS.AlgorithmId.EdDSA));
  header.set_header(MS.Label.new_text("address"), MS.CBORValue.new_bytes(address.to_bytes()));
  const draft = MS.COSESign1Builder.new(MS.Headers.new(MS.ProtectedHeaderMap.new(header), MS.HeaderMap.new()), Buffer.from(message), detached);
  if (hashed) draft.hash_payload();
  const signature = draft.build(secret.sign(draft.make_data_to_sign().to_bytes()).to_bytes());
  return { signature: hex(signature.to_bytes()), key: hex(MS.EdDSA25519Key.new(secret.to_public().as_bytes()).build().to_bytes()) };
}

test("the builder verifies their messages", async (t) => {
  const builder = await connect(t, { command: builderPath, args: ["--stdio"], env: { ...scratchEnv(t), VECTOR_TOOLSETS: "proofs" } });
  const secret = CSL.PrivateKey.generate_ed25519();
  const [own, other] = [secret, CSL.PrivateKey.generate_ed25519()].map((key) => CSL.Credential.from_keyhash(key.to_public().hash()));
  const addresses = new Map([
    [CSL.BaseAddress.new(1, own, other), true],
    [CSL.EnterpriseAddress.new(1, own), true],
    [CSL.RewardAddress.new(1, own), true],
    [CSL.EnterpriseAddress.new(1, other), false],
  ]);
  for (const [typed, controlled] of addresses) {
    const address = typed.to_address();
    for (const form of [{ detached: false }, { detached: false, hashed: true }, { detached: true }]) {
      for (const message of messages) {
        const signed = { ...signData(secret, address, message, form), address: address.to_bech32() };
        assert.equal((await builder("verify_message", { ...signed, message })).valid, controlled);
        assert.equal((await builder("verify_message", { ...signed, message: `${message}!` })).valid, false);
        if (!form.detached && !form.hashed) assert.equal(verifyDataSignature(signed.signature, signed.key, message, signed.address), controlled);
      }
    }
  }
});

test("the documented paths give the co-signing keys", async (t) => {
  // BIP39's published words for 128 zero bits.
  const [words, entropy] = [`${"abandon ".repeat(11)}about`, Buffer.alloc(16)];
  const signer = await connect(t, { command: signerPath, env: { ...scratchEnv(t), VECTOR_SIGNER_MNEMONIC: words } });
  const account = [1852, 1815, 0].reduce((key, step) => key.derive(2 ** 31 + step), CSL.Bip32PrivateKey.from_bip39_entropy(entropy, Buffer.alloc(0)));
  for (const [key, role, index] of [["wallet", 0, 0], ["shared-0", 1854, 0], ["party-7", 1855, 7], ["delegate-999999", 1856, 999999]]) {
    const derived = account.derive(role).derive(index).to_raw_key().to_public();
    const given = await signer("signer_get_public_key", { key });
    assert.deepEqual([given.publicKey, given.keyHash], [derived.to_hex(), derived.hash().to_hex()]);
  }
});
