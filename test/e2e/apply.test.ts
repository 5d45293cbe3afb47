import { afterAll, beforeAll, expect, test } from "vitest";
import { readCrds } from "../../src/files/crds.ts";
import { APPLY, type Cluster, resourcePath, startCluster } from "../support/cluster.ts";
import { serveFunction, type WebhookProcess } from "../support/webhook-process.ts";
import { widget, widgetCrd } from "../support/widgets.ts";

// The backups example stores v1, which holds neither a second destination nor the spelling of a timeout. v1alpha1 holds
// neither `keepLast`, `snapshot` nor conditions.
const [{ manifest: storesNew }] = readCrds(["functions/backups/crds"]);
const storesOld = structuredClone(storesNew);
for (const version of storesOld.spec.versions) version.storage = version.name === "v1alpha1";

let cluster: Cluster;
let webhook: WebhookProcess;

beforeAll(async () => {
  [cluster, webhook] = await Promise.all([startCluster(), serveFunction("functions/backups")]);
});

afterAll(() => Promise.all([cluster?.stop(), webhook?.stop()]));

const backup = (version, name, content) => ({
  apiVersion: `example.com/${version}`,
  kind: "Backup",
  metadata: { name },
  ...content,
});
const path = (version, name) => resourcePath(storesNew, version, name);
const apply = (manager, version, name, content, subresource = "") =>
  cluster.ok(
    "PATCH",
    `${path(version, name)}${subresource}?fieldManager=${manager}`,
    backup(version, name, content),
    APPLY,
  );

const specs = {
  v1alpha1: {
    timeout: "90m",
    enabled: true,
    options: { z: "1", a: "2" },
    destinations: [{ bucket: "a" }, { bucket: "b" }],
  },
  v1: {
    policy: { keepLast: 7 },
    options: [
      { name: "z", value: "1" },
      { name: "a", value: "2" },
    ],
    volumes: [{ name: "v", snapshot: true }],
  },
};

test.for([
  ["the new version", storesNew, "v1"],
  ["the old version", storesOld, "v1alpha1"],
])(
  "with %s stored, apply removes one hidden field of two, and a repeated apply writes nothing",
  async ([, manifest, storage]) => {
    await cluster.installCrd(manifest, webhook);
    await cluster.restart();
    const name = `hidden-${storage}`;
    const condition = (type) => ({ type, status: "True" });
    await apply("user", "v1", name, {
      spec: { policy: { schedule: "@daily", keepLast: 7 }, volumes: [{ name: "v", snapshot: true }] },
    });
    await apply("checker", "v1", name, { status: { conditions: [condition("One"), condition("Two")] } }, "/status");
    await apply("controller", "v1alpha1", name, { status: { lastRun: "2030-01-01T00:00:00Z" } }, "/status");

    const spec = { policy: { schedule: "@daily" }, volumes: [{ name: "v", snapshot: true }] };
    await apply("user", "v1", name, { spec });
    await apply("checker", "v1", name, { status: { conditions: [condition("Two")] } }, "/status");

    const read = await cluster.ok("GET", path("v1", name));
    expect([read.spec, read.status]).toEqual([
      spec,
      { conditions: [condition("Two")], lastRun: "2030-01-01T00:00:00Z" },
    ]);
    expect(JSON.parse(await cluster.stored(manifest, name)).apiVersion).toBe(`example.com/${storage}`);

    for (const [version, spec] of Object.entries(specs)) {
      for (const side of ["true", "false"]) {
        const twice = backup(version, `twice-${storage}-${version}-${side}`, { spec });
        const flags = [`--server-side=${side}`, "--validate=false", "-o", "jsonpath={.metadata.resourceVersion}"];
        const first = await cluster.kubectl(["apply", ...flags, "-f", "-"], JSON.stringify(twice));
        expect(first.stdout, first.stderr).toMatch(/^\d+$/);
        expect((await cluster.kubectl(["apply", ...flags, "-f", "-"], JSON.stringify(twice))).stdout).toBe(
          first.stdout,
        );
      }
    }
  },
);

test("without admission, client-side apply keeps a moved field that goes in the same change as the version, and server-side apply does not", async () => {
  await cluster.installCrd(storesNew, webhook);
  const specAfter = async (name, side, ...manifests) => {
    for (const [version, spec] of manifests) {
      const manifest = JSON.stringify(backup(version, name, { spec }));
      expect(
        await cluster.kubectl(["apply", `--server-side=${side}`, "--validate=false", "-f-"], manifest),
      ).toMatchObject({ status: 0 });
    }
    return (await cluster.ok("GET", path("v1", name))).spec;
  };
  const old = ["v1beta1", { schedule: "@daily", timeoutSeconds: 1 }];
  const converted = ["v1", { policy: { schedule: "@daily" }, timeoutSeconds: 1 }];
  const removed = ["v1", { timeoutSeconds: 1 }];
  expect(await specAfter("at-once", false, old, removed)).toEqual(converted[1]);
  expect(await specAfter("in-two-steps", false, old, converted, removed)).toEqual(removed[1]);
  expect((await specAfter("server-side", true, old, removed)).policy?.schedule).toBeUndefined();
});

test("client-side apply drops a nullable null, and server-side apply keeps it", async () => {
  const manifest = widgetCrd("nulls.example.com", {
    versions: ["v2"],
    fields: { v2: { limit: { type: "integer", nullable: true } } },
  });
  await cluster.installCrd(manifest);
  const applied = async (side) => {
    const input = JSON.stringify(widget("nulls.example.com", "v2", side, { limit: null }));
    return JSON.parse(
      (await cluster.kubectl(["apply", `--server-side=${side}`, "--validate=false", "-ojson", "-f-"], input)).stdout,
    ).spec;
  };
  expect(await applied("false")).not.toHaveProperty("limit");
  expect(await applied("true")).toHaveProperty("limit", null);
});
