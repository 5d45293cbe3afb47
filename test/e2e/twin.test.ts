import { type RunningServer, serve } from "crdshift/node";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Cluster, startCluster } from "../support/cluster.ts";
import { makeCertificate } from "../support/tls.ts";
import { explain } from "./twin/explain.ts";
import { converted, twinCrd } from "./twin/schemas.ts";
import { Sequence } from "./twin/sequence.ts";

const SEQUENCES = Number(process.env.TWIN_SEQUENCES ?? 100);
const FIRST_SEED = Number(process.env.TWIN_SEED ?? 0);
const STEPS = 10;

const setups = [true, false].flatMap((kept) => ["v1", "v2"].map((storage) => converted(storage, kept)));
const certificate = makeCertificate();
let cluster: Cluster;
let server: RunningServer;

beforeAll(async () => {
  cluster = await startCluster();
  server = await serve(
    setups.map(({ converter }) => converter),
    { port: 0, tls: certificate, log() {} },
  );
  const endpoint = { url: server.convertUrl, ca: certificate.ca };
  await Promise.all([cluster.installCrd(twinCrd), ...setups.map(({ crd }) => cluster.installCrd(crd, endpoint))]);
});

afterAll(async () => {
  await cluster?.stop();
  await server?.close();
  certificate.remove();
});

async function divergences(setup) {
  const length = setup.kept ? SEQUENCES / 2 : SEQUENCES;
  const first = FIRST_SEED + setups.indexOf(setup) * length;
  const sequences = Array.from({ length }, (_, index) => new Sequence(cluster, setup.crd, setup.kept, first + index));
  for (let step = 0; step < STEPS; step++) {
    const running = sequences.filter(({ divergence }) => !divergence);
    const items = (await Promise.all(running.map((sequence) => sequence.step()))).flat();
    if (items.length > 0) {
      const flags = ["--field-manager=m2", "--validate=false", "--openapi-patch=false"];
      const applied = await cluster.kubectl(
        ["apply", ...flags, "-f", "-"],
        JSON.stringify({ apiVersion: "v1", kind: "List", items }),
      );
      expect(applied.status, applied.stderr).toBe(0);
    }
    await Promise.all(running.map((sequence) => sequence.compare()));
  }
  return sequences.flatMap(({ divergence, history }) => (divergence ? [{ ...divergence, history }] : []));
}

test.for(setups.filter(({ kept }) => kept))(
  "with keep and $storage stored, no sequence diverges from its twin",
  async (setup) => {
    expect(await divergences(setup)).toEqual([]);
  },
);

test.for(setups.filter(({ kept }) => !kept))(
  "without keep and $storage stored, at most 2 sequences in 100 diverge, each by a known limit",
  async (setup) => {
    const found = await divergences(setup);
    const reasons = found.map((divergence) => explain(setup.storage, divergence));
    console.log(`${setup.storage} stored: ${found.length} of ${SEQUENCES} sequences diverge`, reasons);
    expect(found.filter((_, index) => reasons[index] === undefined)).toEqual([]);
    expect(found.length).toBeLessThanOrEqual(SEQUENCES / 50);
  },
);
