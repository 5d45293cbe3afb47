import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { CLI, run } from "../support/cli.ts";
import { resourcePath } from "../support/cluster.ts";
import { startManagedCluster } from "../support/operator.ts";
import { serveFunction } from "../support/webhook-process.ts";
import { widget, widgetCrd, writeWidgets } from "../support/widgets.ts";

const GROUP = "many.example.com";
const COUNT = 2000;
/** The objects that the other client writes. */
const BUSY = 400;

// Prints the live heap beside each line of progress, which comes between two pages.
const HEAP_SAMPLER = `const print = console.error;
console.error = (line) => {
  gc();
  print(line, "heap", process.memoryUsage().heapUsed);
};`;

test("2,000 objects migrate beside a writer, with no write lost, no generation raised and a flat heap", async () => {
  const cluster = await startManagedCluster();
  onTestFinished(cluster.stop);
  await cluster.grant("widgets", GROUP);
  const crd = widgetCrd(GROUP);
  const folder = writeWidgets(join(cluster.folder, "function"), [crd]);
  const server = await serveFunction(folder);
  onTestFinished(() => server.stop());

  // Without v2 in the CRD, making the objects calls no webhook.
  await cluster.installCrd(widgetCrd(GROUP, { storage: "v1", versions: ["v1"] }));
  const indexes = Array.from({ length: COUNT }, (_, index) => index);
  const queue = indexes.values();
  await Promise.all(
    Array.from({ length: 16 }, async () => {
      for (const index of queue) {
        const spec = { size: index, counter: 0, legacy: `legacy-${index}`, tags: [String(index).padEnd(1000, "x")] };
        await cluster.ok("POST", resourcePath(crd, "v1"), widget(GROUP, "v1", `w${index}`, spec));
      }
    }),
  );
  await cluster.installCrd(crd, server);

  const writes = indexes.map(() => 0);
  let migrating = true;
  const writer = (async () => {
    for (let turn = 0; migrating; turn++) {
      const index = ((turn * 37) % BUSY) * (COUNT / BUSY);
      await cluster.ok("PATCH", resourcePath(crd, "v2", `w${index}`), { spec: { counter: ++writes[index] } });
      await sleep(20);
    }
  })();
  const sampler = join(cluster.folder, "sampler.mjs");
  writeFileSync(sampler, HEAP_SAMPLER);
  const env = { KUBECONFIG: cluster.kubeconfigFor({ token: cluster.tokens.migrate }) };
  const outcome = await run(process.execPath, ["--expose-gc", "--import", sampler, CLI, "migrate", folder], { env });
  migrating = false;
  await writer;

  expect(outcome.status, outcome.stderr).toBe(0);
  expect(outcome.stdout).toContain("storedVersions: v2\n");
  expect(writes.filter(Boolean).length).toBeGreaterThan(20);
  for (const index of indexes) {
    const { apiVersion, metadata, spec } = JSON.parse(await cluster.stored(crd, `w${index}`));
    expect({ apiVersion, generation: metadata.generation, spec }).toMatchObject({
      apiVersion: `${GROUP}/v2`,
      generation: 1 + writes[index],
      spec: { replicas: index, counter: writes[index], mode: "Auto" },
    });
    expect(JSON.stringify(metadata.annotations)).toContain(`legacy-${index}`);
    // The creator's entry is the evidence that v1 still has a client.
    expect(JSON.stringify(metadata.managedFields)).toContain(`${GROUP}/v1`);
  }

  // Each object has a tag of 1,000 bytes and as much again besides, so holding on to them would show.
  const heaps = [...outcome.stderr.matchAll(/: (\d+)(?: of \d+)? objects heap (\d+)/g)].map((match) =>
    match.slice(1).map(Number),
  );
  const [[warm, before], [all, after]] = [heaps.find(([done]) => done >= 400), heaps.at(-1)];
  console.log(`live heap: ${before} bytes after ${warm} objects, ${after} after ${all}`);
  expect(all).toBe(COUNT);
  expect((after - before) / (all - warm)).toBeLessThan(1000);
});
