import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseJson, readPreserved, withoutPreserved } from "crdshift";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { withDefaults } from "../../src/core/crd/defaults.ts";
import { loadFunction } from "../../src/function/load.ts";
import { goldenContent, goldens, likeUpstream } from "../corpus/compare.ts";
import { ROOT } from "../support/cli.ts";
import { type Cluster, CRDS, resourcePath, startCluster, until } from "../support/cluster.ts";
import { corpusFunction, corpusSamples, hasCorpus } from "../support/corpus.ts";
import { serveLambda } from "../support/lambda-thread.ts";
import { serveFunction } from "../support/webhook-process.ts";
import { widget, widgetCrd, writeWidgets } from "../support/widgets.ts";

let cluster: Cluster;
const folder = mkdtempSync(join(tmpdir(), "crdshift-test-"));

beforeAll(async () => {
  cluster = await startCluster();
});
afterAll(async () => {
  await cluster?.stop();
  rmSync(folder, { recursive: true });
});

const versionsOf = (crd) => crd.spec.versions.map(({ name }) => name);
const content = ({ metadata: _, ...rest }) => rest;
/** Samples share names, hold placeholders in them, and live in namespaces of their own. */
const renamed = (object, name) => ({ ...object, metadata: { ...object.metadata, name, namespace: "default" } });

describe.each([
  ["the Node bundle", serveFunction],
  ["the Lambda bundle", serveLambda],
])("a real API server, through %s", (_, serve) => {
  /** Serves a function and installs its CRDs for the enclosing suite. Two corpus CRDs have one name, so each suite cleans up. */
  function deployed(path: string) {
    const state = {} as { server; crds; conversion };
    beforeAll(async () => {
      const loaded = await loadFunction(path);
      Object.assign(state, { server: await serve(path), crds: loaded.manifests(), conversion: loaded.conversions[0] });
      for (const crd of state.crds) await cluster.installCrd(crd, state.server);
    });
    afterAll(async () => {
      for (const { metadata } of state.crds ?? []) {
        await cluster.ok("DELETE", `${CRDS}/${metadata.name}`);
        await until(
          "the CRD to go",
          async () => (await cluster.request("GET", `${CRDS}/${metadata.name}`)).status === 404,
        );
      }
      await state.server?.stop();
    });
    return state;
  }

  describe.skipIf(!hasCorpus).each(["certmanager-certificate", "capi-kubeadmconfig-alpha", "capi-kubeadmconfig"])(
    "%s",
    (entry) => {
      const state = deployed(corpusFunction(entry));

      test("every sample is created in its own version, and is read, listed and watched in every version", async () => {
        const {
          crds: [crd],
          conversion,
        } = state;
        const storage = crd.spec.versions.find((version) => version.storage).name;
        const samples = corpusSamples(entry).map((sample, index) => ({ ...sample, name: `sample-${index}` }));
        expect(new Set(samples.map(({ version }) => version))).toEqual(new Set(versionsOf(crd)));
        const watches = {};
        for (const version of versionsOf(crd)) {
          const { metadata } = await cluster.ok("GET", resourcePath(crd, version));
          watches[version] = await until("a watch to open", () =>
            cluster
              .watch(`${resourcePath(crd, version)}?resourceVersion=${metadata.resourceVersion}`)
              .catch(() => false),
          );
        }
        await Promise.all(
          samples.map(({ object, version, name }) =>
            cluster.ok("POST", resourcePath(crd, version), renamed(object, name)),
          ),
        );

        for (const version of versionsOf(crd)) {
          const { items } = await cluster.ok("GET", resourcePath(crd, version));
          const { events, stop } = watches[version];
          await until(`the watch of ${version}`, () => events.length >= samples.length);
          stop();
          expect(items).toHaveLength(samples.length);
          for (const sample of samples) {
            const read = await cluster.ok("GET", resourcePath(crd, version, sample.name));
            expect(items.find(({ metadata }) => metadata.name === sample.name)).toEqual(read);
            expect(events.filter(({ object }) => object.metadata.name === sample.name)).toEqual([
              { type: "ADDED", object: read },
            ]);

            // The server defaults what it is sent and what it has stored, and a create ignores the status.
            const { status: _, ...sent } = withDefaults(
              conversion.schema(sample.version),
              renamed(sample.object, sample.name),
            );
            const stored = withDefaults(conversion.schema(storage), conversion.convert(sent, storage));
            expect(content(read), sample.file).toEqual(content(conversion.convert(stored, version)));
            if (version === sample.version) expect(read.spec, sample.file).toEqual(sent.spec);
          }
        }
      });

      test.for(goldens(entry))("the golden $name, created at $from, reads as upstream's $to", async (golden) => {
        const {
          crds: [crd],
          conversion,
        } = state;
        const name = `${golden.name}-${golden.to}`;
        await cluster.ok("POST", resourcePath(crd, golden.from), renamed(golden.source, name));
        const read = await cluster.ok("GET", resourcePath(crd, golden.to, name));
        const comparable = (object) =>
          likeUpstream(goldenContent(golden, withDefaults(conversion.schema(golden.to), object)));
        expect(comparable(read)).toEqual(comparable(golden.expected));
      });

      if (entry !== "capi-kubeadmconfig-alpha") return;
      test("status.dataSecretName survives a full update through v1alpha2, which lacks it", async () => {
        const [crd] = state.crds;
        const [old, current] = ["v1alpha2", "v1alpha3"].map((version) => resourcePath(crd, version, "secret"));
        const sample = corpusSamples(entry).find(({ version }) => version === "v1alpha3");
        await cluster.ok("POST", resourcePath(crd, "v1alpha3"), renamed(sample.object, "secret"));
        await cluster.ok("PATCH", `${current}/status`, { status: { dataSecretName: "bootstrap-data", ready: true } });

        const seen = await cluster.ok("GET", old);
        expect(seen.status).toEqual({ ready: true });
        const updated = await cluster.ok("PUT", old, { ...seen, spec: { ...seen.spec, preKubeadmCommands: ["sync"] } });
        // An update ignores the status, so only one of the status puts the field itself at stake.
        await cluster.ok("PUT", `${old}/status`, { ...updated, status: { ready: false, errorReason: "Edited" } });

        const after = await cluster.ok("GET", current);
        expect(after.spec.preKubeadmCommands).toEqual(["sync"]);
        expect(after.status).toEqual({ dataSecretName: "bootstrap-data", ready: false, failureReason: "Edited" });
      });
    },
  );

  describe("widgets", () => {
    const groups = { v1: "stores-v1.example.com", v2: "stores-v2.example.com", newer: "newer.example.com" };
    const crds = {
      v1: widgetCrd(groups.v1, { storage: "v1" }),
      v2: widgetCrd(groups.v2),
      newer: widgetCrd(groups.newer),
    };
    const state = deployed(writeWidgets(folder, Object.values(crds)));

    test.concurrent.for(["v1", "v2"])(
      "a new-only status field survives a label patch and a status write through the old version, with %s stored",
      async (storage) => {
        const [old, current] = ["v1", "v2"].map((version) => resourcePath(crds[storage], version, "status"));
        await cluster.ok(
          "POST",
          resourcePath(crds[storage], "v2"),
          widget(groups[storage], "v2", "status", { replicas: 1 }),
        );
        await cluster.ok("PATCH", `${current}/status`, { status: { state: "Starting", readySince: "noon" } });

        const labelled = await cluster.ok("PATCH", old, { metadata: { labels: { tier: "gold" } } });
        await cluster.ok("PUT", `${old}/status`, { ...labelled, status: { phase: "Running" } });

        const { metadata, status } = await cluster.ok("GET", current);
        expect(status).toEqual({ state: "Running", readySince: "noon" });
        expect(metadata).toMatchObject({ generation: 1, labels: { tier: "gold" } });
      },
    );

    test.concurrent("awkward values are unchanged, whether moved, copied or hidden", async () => {
      const values =
        '{"no":"no","off":false,"zero":0,"none":[],"big":9007199254740993,"__proto__":{"a":1},"日本語":"こんにちは"}';
      const spec = { size: 9007199254740993n, enabled: false, counter: 0, tags: [], legacy: "no", note: "変換" };
      const sent = widget(groups.v2, "v1", "awkward", {
        ...spec,
        extra: parseJson(values),
        archive: parseJson(values),
      });
      await cluster.ok("POST", resourcePath(crds.v2, "v1"), sent);

      const stored = await cluster.stored(crds.v2, "awkward");
      expect(stored).toContain('"replicas":9007199254740993');
      expect(readPreserved(parseJson(stored)).flatMap(({ paths }) => paths)).toContain("spec.legacy");
      const { body, text } = await cluster.request("GET", resourcePath(crds.v2, "v1", "awkward"));
      expect(body.spec).toEqual(sent.spec);
      expect(text.split('"__proto__":{"a":1},"big":9007199254740993')).toHaveLength(3);
    });

    test.concurrent("a field that the CRD gains before the function does converts both ways", async () => {
      const added = { color: { type: "string" } };
      const crd = widgetCrd(groups.newer, { fields: { v1: added, v2: added } });
      await cluster.installCrd(crd, state.server);
      const created = (dryRun) =>
        cluster.ok(
          "POST",
          resourcePath(crd, "v1") + dryRun,
          widget(groups.newer, "v1", "new", { size: 2, color: "red" }),
        );
      await until("the new schema to apply", async () => (await created("?dryRun=All")).spec.color);
      await created("");

      expect((await cluster.ok("GET", resourcePath(crd, "v2", "new"))).spec).toMatchObject({
        replicas: 2,
        color: "red",
      });
      await cluster.ok("PATCH", resourcePath(crd, "v2", "new"), { spec: { color: "blue" } });
      expect(withoutPreserved(await cluster.ok("GET", resourcePath(crd, "v1", "new"))).spec).toEqual({
        size: 2,
        color: "blue",
      });
    });
  });

  describe("users", () => {
    const state = deployed(join(ROOT, "functions/users"));

    test.concurrent.for([
      ["v1", (password) => ({ username: "ada", password })],
      ["v2", (pass) => ({ user: "ada", pass })],
    ])("a password sent with client-side apply at %s is nowhere in etcd", async ([version, spec]) => {
      const name = `user-${version}`;
      for (const password of ["marker-first", "marker-second"]) {
        const user = {
          apiVersion: `example.com/${version}`,
          kind: "CustomUser",
          metadata: { name },
          spec: spec(password),
        };
        const applied = await cluster.kubectl(["apply", "--validate=false", "-f", "-"], JSON.stringify(user));
        expect(applied).toMatchObject({ status: 0 });

        const stored = await cluster.stored(state.crds[0], name);
        const object = JSON.parse(stored);
        expect(object).toMatchObject({ apiVersion: "example.com/v3", spec: { user: "ada" } });
        // One of our annotations could hide it by compression.
        expect(Object.keys(object.metadata.annotations)).toEqual(["kubectl.kubernetes.io/last-applied-configuration"]);
        expect(stored).not.toContain("marker");
      }
    });
  });
});
