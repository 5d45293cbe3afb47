import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { object, short, widgetCrd } from "../check/schemas.ts";
import { crdshift, tempFolder } from "../support/cli.ts";
import { resourcePath, startCluster } from "../support/cluster.ts";
import { serveFunction } from "../support/webhook-process.ts";

const immutable = { "x-kubernetes-validations": [{ rule: "self == oldSelf" }] };
const manifest = widgetCrd({
  v1: { spec: object({ a: short, mode: { ...short, default: "fast" } }, immutable) },
  v2: { spec: object({ a: short, mode: short }, immutable) },
});

test("a finalizer cannot be removed through a version whose default is not stored, until scaffold's fill supplies it", async () => {
  const cluster = await startCluster();
  onTestFinished(() => cluster.stop());
  const folder = tempFolder({
    "crd.json": JSON.stringify(manifest),
    "bare/index.ts": `import { conversion, link } from "crdshift";
      export default [conversion(${JSON.stringify(manifest)}, [link("v1", "v2", [])])];`,
  });
  await crdshift(["scaffold", "crd.json", "--out", "scaffolded"], { cwd: folder });

  async function removeFinalizer(name) {
    const webhook = await serveFunction(join(folder, name));
    onTestFinished(() => webhook.stop());
    await cluster.installCrd(manifest, webhook);
    const metadata = { name, finalizers: ["example.com/wait"] };
    await cluster.ok("POST", resourcePath(manifest, "v2"), {
      apiVersion: "example.com/v2",
      kind: "Widget",
      metadata,
      spec: { a: "x" },
    });
    const headers = { "content-type": "application/merge-patch+json" };
    return (
      await cluster.request("PATCH", resourcePath(manifest, "v1", name), { metadata: { finalizers: null } }, headers)
    ).status;
  }

  expect(await removeFinalizer("bare")).toBe(422);
  expect(await removeFinalizer("scaffolded")).toBe(200);
});
