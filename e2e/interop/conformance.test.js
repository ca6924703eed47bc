import assert from "node:assert/strict";
import { test } from "node:test";

import { runPackage, scratchEnv, serve } from "./support.js";

// The others need tools with fixed test names, sessions, or capabilities that the
// builder does not declare. The suite speaks only HTTP, which the signer does not.
const scenarios = ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"];

for (const scenario of scenarios) {
  test(`conformance: ${scenario}`, async (t) => {
    const url = await serve(t);
    const report = await runPackage(scratchEnv(t), "conformance", "server", "--url", url, "--scenario", scenario);
    assert.match(report, /Passed: ([1-9]\d*)\/\1, 0 failed/);
  });
}
