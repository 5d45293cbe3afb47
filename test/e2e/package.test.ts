import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { readCrds } from "../../src/files/crds.ts";
import { shell } from "../scaffold/npm.ts";
import { ROOT, tempFolder } from "../support/cli.ts";
import { type Cluster, resourcePath, startCluster } from "../support/cluster.ts";
import { gitUrl, tarball } from "../support/package.ts";
import { serveBundle } from "../support/webhook-process.ts";

let cluster: Cluster;

beforeAll(async () => {
  cluster = await startCluster();
});
afterAll(() => cluster?.stop());

const [, steps] = /^```sh\n([^`]*npm install "\$SOURCE"[^`]*)^```$/m.exec(
  readFileSync(join(ROOT, "docs/functions.md"), "utf8"),
);

test.each([
  ["tarball", tarball],
  ["git-url", gitUrl],
])(
  "installed from a %s without the CDK, its project passes its tests and serves a real API server",
  { timeout: 900_000 },
  async (name, source) => {
    const project = join(tempFolder(), "project");
    mkdirSync(project);
    await shell(steps, project, { SOURCE: await source() });
    expect(existsSync(join(project, "node_modules/aws-cdk-lib"))).toBe(false);
    expect(existsSync(join(project, ".gitignore"))).toBe(true);
    // The manual links to the examples.
    expect(await shell("npx crdshift check node_modules/crdshift/functions/users --runs 5", project)).toMatch(
      /^Passed/,
    );

    await shell("npx crdshift bundle functions/widgets --target node --out bundle", project);
    const webhook = await serveBundle(join(project, "bundle/index.mjs"));
    onTestFinished(() => webhook.stop());
    const [{ manifest }] = readCrds([join(project, "functions/widgets/crds")]);
    await cluster.installCrd(manifest, webhook);
    // Before the webhook stops, since deleting objects needs it.
    onTestFinished(async () => void (await cluster.kubectl(["delete", "crd", manifest.metadata.name])));

    const widget = {
      apiVersion: "example.com/v1",
      kind: "Widget",
      metadata: { name },
      spec: { replicas: 1, paused: true },
    };
    await cluster.ok("POST", resourcePath(manifest, "v1"), widget);
    const old = await cluster.ok("GET", resourcePath(manifest, "v1alpha1", name));
    expect(old.spec).toEqual({ size: 1 });
    await cluster.ok("PUT", resourcePath(manifest, "v1alpha1", name), { ...old, spec: { size: 2, timeout: "1m" } });
    const { spec } = await cluster.ok("GET", resourcePath(manifest, "v1", name));
    expect(spec).toEqual({ replicas: 2, timeoutSeconds: 60, paused: true });
  },
);
