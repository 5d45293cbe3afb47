import { deepStrictEqual } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import type { Untyped } from "../src/core/crd/crd.ts";
import { type Cluster, CRDS, resourcePath, startCluster } from "../test/support/cluster.ts";
import { corpusManifest } from "../test/support/corpus.ts";
import { makeCertificate } from "../test/support/tls.ts";
import { connect } from "./client.ts";
import { type BenchOptions, type Contestant, cpuMicroseconds, ENTRY, startOurs, startPeer } from "./contestants.ts";
import { progress, ratios, rotated, type Section, spread, table } from "./report.ts";
import { essence, reviewOf, sample, withHiddenFields } from "./samples.ts";

const TABLE = { accept: "application/json;as=Table;v=v1;g=meta.k8s.io" };

async function createObjects(cluster: Cluster, manifest: Untyped, shapes: Untyped[], count: number): Promise<void> {
  let next = 0;
  async function work(): Promise<void> {
    while (next < count) {
      const object = { ...shapes[next % shapes.length], metadata: { name: `object-${next++}` } };
      await cluster.ok("POST", resourcePath(manifest, "v1beta2"), object);
    }
  }
  await Promise.all(Array.from({ length: 16 }, work));
}

/** Points the CRD at a webhook, which empties its caches, and gives the seconds until v1beta1's is full again. */
async function fill(cluster: Cluster, manifest: Untyped, { url, ca = "" }: Contestant, mark: string): Promise<number> {
  const webhook = { conversionReviewVersions: ["v1"], clientConfig: { url, caBundle: btoa(ca) } };
  const index = manifest.spec.versions.findIndex(({ name }: Untyped) => name === "v1beta1");
  // A new printer column tells an answer of the new cache from one of the old.
  const columns = [{ name: mark, type: "string", jsonPath: ".metadata.name" }];
  await cluster.ok("PATCH", `${CRDS}/${manifest.metadata.name}`, [
    { op: "add", path: "/spec/conversion", value: { strategy: "Webhook", webhook } },
    { op: "add", path: `/spec/versions/${index}/additionalPrinterColumns`, value: columns },
  ]);
  const started = performance.now();
  // Only the cache may serve this list, and until it is full the answer is 429.
  const path = `${resourcePath(manifest, "v1beta1")}?resourceVersion=0&labelSelector=none`;
  while (performance.now() - started < 120_000) {
    const { status, text } = await cluster.request("GET", path, undefined, TABLE);
    if (status === 200 && text.includes(mark)) return (performance.now() - started) / 1000;
    await sleep(25);
  }
  throw new Error(`The cache did not fill through ${url}:\n${cluster.log().slice(-2000)}`);
}

/** How long a real API server takes to fill its cache of the version that is not stored. */
export async function cacheFill(options: BenchOptions): Promise<Section> {
  const count = options.scaled(2000);
  const row = { measure: `Cache fill of ${count} objects, ours over peer` };
  const tls = makeCertificate();
  const peer = await startPeer(options, tls);
  if (!peer?.url.startsWith("https:")) {
    return { results: [{ ...row, figure: "not measured: it needs a peer with TLS" }], details: "" };
  }
  const ours = await startOurs(tls);
  const client = connect(ours);
  let cluster: Cluster | undefined;
  try {
    const plain = await Promise.all([sample("small"), sample("large")].map((each) => client.convert(reviewOf(each))));
    const manifest: Untyped = corpusManifest(ENTRY);
    progress(`fill: starting an API server and creating ${count} objects`);
    cluster = await startCluster();
    await cluster.installCrd(manifest, { url: ours.url, ca: tls.ca });
    await createObjects(cluster, manifest, [...plain, ...plain.map(withHiddenFields)], count);

    const blank = (name: string, server: Contestant) => ({
      name,
      server,
      seconds: [] as number[],
      cpu: [] as number[],
    });
    const [mine, theirs] = [blank("ours", ours), blank("peer", peer)];
    const lists: unknown[] = [];
    const rounds = Math.max(options.scaled(3), 2);
    for (let round = -1; round < rounds; round++) {
      progress(round < 0 ? "fill: warming up" : `fill: round ${round + 1} of ${rounds}`);
      for (const { name, server, seconds, cpu } of rotated([mine, theirs], round + 1)) {
        const before = cpuMicroseconds(server.pid) ?? Number.NaN;
        const taken = await fill(cluster, manifest, server, `${name}-round-${round + 1}`);
        if (round >= 0) {
          seconds.push(taken);
          cpu.push(((cpuMicroseconds(server.pid) ?? Number.NaN) - before) / 1e6);
          continue;
        }
        const { items } = await cluster.ok("GET", `${resourcePath(manifest, "v1beta1")}?resourceVersion=0`);
        deepStrictEqual(items.length, count);
        lists.push(essence(items));
      }
    }
    deepStrictEqual(lists[0], lists[1]);

    const overPeer = ratios(mine.seconds, theirs.seconds);
    const rows = [mine, theirs].map(({ name, seconds, cpu }) => [
      name,
      spread(seconds),
      cpu.includes(Number.NaN) ? "not measured" : spread(cpu),
    ]);
    return {
      results: [{ ...row, figure: spread(overPeer) }],
      details: table(["Webhook", "Fill, s", "The webhook's CPU time, s"], rows),
    };
  } finally {
    client.close();
    await Promise.all([cluster?.stop(), ours.stop(), peer.stop()]);
  }
}
