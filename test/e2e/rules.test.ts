import { afterAll, beforeAll, expect, test } from "vitest";
import { readCrds } from "../../src/files/crds.ts";
import { APPLY, type Cluster, resourcePath, startCluster } from "../support/cluster.ts";
import { serveFunction, type WebhookProcess } from "../support/webhook-process.ts";

// The sites example has a union, a selected item and an internal hub. It stores v1.
const [{ manifest }] = readCrds(["functions/sites/crds"]);

let cluster: Cluster;
let webhook: WebhookProcess;

beforeAll(async () => {
  [cluster, webhook] = await Promise.all([startCluster(), serveFunction("functions/sites")]);
  await cluster.installCrd(manifest, webhook);
});

afterAll(() => Promise.all([cluster?.stop(), webhook?.stop()]));

const path = (version, name) => resourcePath(manifest, version, name);
const read = (version, name) => cluster.ok("GET", path(version, name));
const apply = (manager, version, name, spec) =>
  cluster.ok(
    "PATCH",
    `${path(version, name)}?fieldManager=${manager}`,
    { apiVersion: `example.com/${version}`, kind: "Site", metadata: { name }, spec },
    APPLY,
  );

test("one manager applies and removes a field that is an item of another manager's list", async () => {
  const language = { name: "language", value: "en" };
  await apply("old", "v1alpha1", "themed", { theme: "plain", drafts: true });
  await apply("new", "v1", "themed", { params: [language] });
  expect((await read("v1alpha1", "themed")).spec).toEqual({ theme: "plain", drafts: true, params: [language] });

  await apply("old", "v1alpha1", "themed", { theme: "dark", drafts: true });
  expect((await read("v1beta1", "themed")).spec).toEqual({
    drafts: true,
    params: [{ name: "theme", value: "dark" }, language],
  });

  await apply("old", "v1alpha1", "themed", { drafts: true });
  expect((await read("v1", "themed")).spec).toEqual({ params: [language] });
});

test("a hidden member survives an old client's update, until that changes the discriminator", async () => {
  const source = { type: "Oci", oci: { image: "example.com/blog" } };
  const update = async (version, spec) => {
    const seen = await read(version, "image");
    await cluster.ok("PUT", path(version, "image"), { ...seen, spec: { ...seen.spec, ...spec } });
    return (await read("v1", "image")).spec;
  };
  await apply("new", "v1", "image", { source });
  expect(await update("v1alpha1", { memoryMiB: 512 })).toEqual({ source, memory: "512Mi" });
  expect((await update("v1beta1", { source: { type: "Git" } })).source).toEqual({ type: "Git" });
});

test("a discriminator that was supplied follows the member that is applied next", async () => {
  const [git, archive] = [{ url: "https://example.com/blog.git" }, { url: "https://example.com/blog.zip" }];
  await apply("old", "v1alpha1", "moved", { source: { git } });
  await apply("old", "v1alpha1", "moved", { source: { archive } });
  expect((await read("v1", "moved")).spec).toEqual({ source: { type: "Archive", archive } });
});
