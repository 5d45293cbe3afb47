import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { createHandler } from "crdshift/lambda";
import { expect, onTestFinished, test } from "vitest";
import { loadFunction } from "../../src/function/load.ts";
import { crdshift } from "../support/cli.ts";
import { crdshiftInProcess } from "../support/cli-in-process.ts";
import { freePorts } from "../support/daemon.ts";
import { startFunctionUrl } from "../support/function-url.ts";
import { scratchFolder } from "../support/scratch.ts";
import { widget, widgetCrd, widgetSource, withoutSizeRule, writeWidgets } from "../support/widgets.ts";

const scratch = scratchFolder();
const crd = widgetCrd("x.io");
const good = writeWidgets(join(scratch, "good"), [crd]);
const bad = writeWidgets(join(scratch, "bad"), [crd]);
writeFileSync(join(bad, "index.ts"), withoutSizeRule(widgetSource([crd])));
const diff = (...args) => crdshiftInProcess(["diff", ...args]);

function file(name, ...objects) {
  writeFileSync(join(scratch, name), objects.map((object) => `---\n${JSON.stringify(object)}\n`).join(""));
  return join(scratch, name);
}

/** A webhook over plain HTTP that knows nothing of us. */
async function foreignWebhook(convert) {
  const server = createServer(async (incoming, response) => {
    const { request, ...review } = await json(incoming);
    const [object] = request.objects;
    if (object.metadata.name === "panic") return response.destroy();
    const converted = convert(object);
    const answer = converted
      ? {
          result: { status: "Success" },
          convertedObjects: [{ ...object, ...converted, apiVersion: request.desiredAPIVersion }],
        }
      : { result: { status: "Failure", message: `cannot read ${object.spec.note}` } };
    response.end(JSON.stringify({ ...review, response: { uid: request.uid, ...answer } }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/convert`;
}

test("on generated objects, a function is like itself and unlike one that lacks a rule", async () => {
  const endpoint = await startFunctionUrl(createHandler((await loadFunction(good)).conversions, { log() {} }));
  onTestFinished(endpoint.stop);
  for (const other of [[good], [endpoint.url, "--ca-file", endpoint.caFile]]) {
    const args = ["--runs", "40", "--against", ...other];
    expect(await diff(good, ...args)).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^Compared 80 objects .*: no difference\.\n$/),
    });
    const { status, stdout } = await diff(bad, ...args, "--json");
    const paths = JSON.parse(stdout).crds[0].findings[0].groups.map(({ what }) => what);
    expect({ status, paths: paths.sort() }).toEqual({
      status: 1,
      paths: ["v1 -> v2 spec.replicas is missing", "v2 -> v1 spec.size is missing"],
    });
  }
});

test("differences are grouped by path with counts and a few names, and values show only when asked", async () => {
  const widgets = Array.from({ length: 5 }, (_, index) => widget("x.io", "v1", `w${index}`, { size: 31337 }));
  const objects = file("many.yaml", { apiVersion: "v1", kind: "ConfigMap" }, { kind: "List", items: widgets });
  const { status, stdout, stderr } = await diff(bad, objects, "--against", good);
  expect(stderr).toContain('passed over 1 object of other kinds:\n    "ConfigMap" of "v1"');
  expect(status).toBe(1);
  expect(stdout).toContain("v1 -> v2 spec.replicas is missing: 5 objects, such as w0, w1, w2\n");
  expect(stdout + (await diff(bad, objects, "--against", good, "--json")).stdout).not.toContain("31337");
  expect((await diff(bad, objects, "--against", good, "--show-values")).stdout).toMatch(/the other: +31337/);
});

test("empty values and preservation annotations of another webhook are no difference", async () => {
  const url = await foreignWebhook(({ metadata, spec }) => ({
    metadata: { ...metadata, creationTimestamp: null, annotations: { "x.io/data": "{}", "x.io/legacy": spec.legacy } },
    spec: { replicas: spec.size, suspend: false, network: { ports: [] }, mode: "Auto" },
  }));
  const args = [good, file("one.yaml", widget("x.io", "v1", "one", { size: 1, legacy: "x" })), "--against", url];
  expect(await diff(...args)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('annotations["x.io/legacy"] is missing'),
  });
  expect(await diff(...args, "--ignore-annotation", "x.io/legacy")).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/no difference\. Mere empty values differ for 1 object.*spec.suspend.*x.io\/data/s),
  });
});

test("an empty value is a difference where leaving it out means the default", async () => {
  const url = await foreignWebhook(() => ({ spec: { mode: "" } }));
  expect(await diff(good, file("bare.yaml", widget("x.io", "v1", "one")), "--against", url)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("spec.mode differs"),
  });
});

test("an object that only one side converts is a difference, whose reason may hold values", async () => {
  const url = await foreignWebhook(({ spec }) => (spec.note ? undefined : {}));
  const named = (name, note?) => widget("x.io", "v1", name, { note });
  const args = [
    good,
    file("fail.yaml", named("refused", "s3cret"), named("both", "poison"), named("panic")),
    "--against",
    url,
  ];
  const { status, stdout } = await diff(...args);
  expect(status).toBe(1);
  expect(stdout).toMatch(
    /fails only in the other: 2 objects, such as refused, panic\n.*\n +note: Both sides fail on 1 object/,
  );
  expect(stdout).not.toContain("s3cret");
  expect((await diff(...args, "--show-values")).stdout).toContain("cannot read s3cret");
});

test("a version or a kind that would be gone is a difference, and a new one is not", async () => {
  const one = writeWidgets(join(scratch, "one"), [widgetCrd("x.io", { versions: ["v2"] })]);
  const two = writeWidgets(join(scratch, "two"), [crd, widgetCrd("y.io")]);
  const outcomes = await Promise.all(
    [
      [one, good],
      [good, one],
      [good, two],
      [two, good],
    ].map(([ours, theirs]) => diff(ours, "--against", theirs, "--runs", "1")),
  );
  expect(outcomes.map(({ status, stdout }) => `${status} ${stdout.trim().split("\n").at(-2).trim()}`)).toEqual([
    "1 warning: v1 would be gone.",
    "0 note: v1 is new, so its answers have nothing to be compared with.",
    "1 warning: This function does not have this kind.",
    "0 note: The other function does not have this kind.",
  ]);
});

test("what cannot be compared is an error, and never no difference", async () => {
  const [closed] = await freePorts(1);
  for (const [args, status, message] of [
    [[file("other.yaml", { kind: "Pod" }), "--against", bad], 1, /no object is of a kind/],
    [[file("v9.yaml", widget("x.io", "v9", "a")), "--against", bad], 1, /v9.yaml:2: .*no version "v9"/],
    [
      ["--against", `http://127.0.0.1:${closed}/s3cret/convert`],
      1,
      /Cannot reach http:.*\*\*\*\/convert: connection refused/,
    ],
    [["a.yaml"], 2, /FILE goes only with --against/],
    [["--against", bad, "--context", "a"], 2, /--context names a cluster/],
    [["--against", "ftp://127.0.0.1"], 2, /http or https/],
  ]) {
    expect(await diff(good, ...args)).toMatchObject({ status, stdout: "", stderr: expect.stringMatching(message) });
  }
});

test("without a CA of its own, an endpoint is verified with this machine's roots, the extra ones too", async () => {
  const endpoint = await startFunctionUrl(createHandler((await loadFunction(good)).conversions, { log() {} }));
  onTestFinished(endpoint.stop);
  const args = ["diff", good, "--runs", "2", "--against", endpoint.url];
  const untrusted = await crdshift(args);
  expect(untrusted.status).not.toBe(0);
  expect(untrusted.stdout + untrusted.stderr).toContain("The TLS certificate of");
  expect(await crdshift(args, { env: { NODE_EXTRA_CA_CERTS: endpoint.caFile } })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("no difference"),
  });
});

test("against the release before, a new field is no difference, and one that went is named (case 104)", async () => {
  const release = (name, change) => {
    const changed = structuredClone(crd);
    for (const { schema, storage } of changed.spec.versions)
      change(schema.openAPIV3Schema.properties.spec.properties, storage);
    return writeWidgets(join(scratch, name), [changed]);
  };
  const before = release("before", (fields) => (fields.colour = { type: "string" }));
  const added = release("added", (fields, stored) =>
    Object.assign(fields, { colour: { type: "string" } }, stored && { tier: { type: "string" } }),
  );
  const renamed = release("renamed", (fields, stored) => (fields[stored ? "color" : "colour"] = { type: "string" }));
  expect(await diff(added, "--against", before)).toMatchObject({ status: 0 });
  expect(await diff(renamed, "--against", before)).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/spec\.colour of v\d would be gone/),
  });
});

test("another webhook is sent no huge number", async () => {
  const sizes = [];
  const url = await foreignWebhook(
    ({ spec }) => sizes.push(...(JSON.stringify(spec ?? {}).match(/(?<=:)-?\d+/g) ?? [])) && {},
  );
  await diff(good, "--against", url, "--runs", "40");
  expect(sizes.length).toBeGreaterThan(5);
  expect(Math.max(...sizes.map(Math.abs))).toBeLessThanOrEqual(10_000);
});
