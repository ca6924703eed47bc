import assert from "node:assert/strict";
import { test } from "node:test";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import { builderPath, connect, currentSdk, pay, scratchEnv, serve, serveSigner, signerPath, walletEnv } from "./support.js";

const sdks = {
  "SDK 1": { client: (info) => new Client(info), Http: StreamableHTTPClientTransport, Stdio: StdioClientTransport },
  "SDK 2 with the initialize handshake": currentSdk("legacy"),
  "SDK 2 with revision 2026-07-28": currentSdk({ pin: "2026-07-28" }),
};

const builders = {
  HTTP: serve,
  stdio: (t) => ({ command: builderPath, args: ["--stdio"], env: scratchEnv(t) }),
  "the relay": async (t) => ({ command: builderPath, args: ["--stdio", "--remote", await serve(t)], env: scratchEnv(t) }),
};

for (const [sdkName, sdk] of Object.entries(sdks)) {
  for (const [transport, start] of Object.entries(builders)) {
    test(`${sdkName} pays through ${transport}`, async (t) => {
      const builder = await connect(t, await start(t), sdk);
      const signer = await connect(t, { command: signerPath, env: await walletEnv(t) }, sdk);
      await pay(builder, signer);

      const failed = await builder.client.callTool({ name: "vector_get_balance", arguments: { address: "nonsense" } });
      assert.equal(failed.isError, true);
      assert.match(failed.content[0].text, /Error code: invalid_argument/);
    });
  }

  test(`${sdkName} pays through the signer's socket`, async (t) => {
    const bridge = { command: signerPath, args: ["connect", "--socket", await serveSigner(t)], env: scratchEnv(t) };
    await pay(await connect(t, await serve(t), sdk), await connect(t, bridge, sdk));
  });
}
