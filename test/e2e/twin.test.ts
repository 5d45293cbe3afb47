import { type RunningServer, serve } from "crdshift/node";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Cluster, startCluster } from "../support/cluster.ts";
import { makeCertificate } from "../support/tls.ts";
import { converted, twinCrd } from "./twin/schemas.ts";
import { Sequence } from "./twin/sequence.ts";

const SEQUENCES = Number(process.env.TWIN_SEQUENCES ?? 50);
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
  const first = FIRST_SEED + setups.indexOf(setup) * SEQUENCES;
  const sequences = Array.from(
    { length: SEQUENCES },
    (_, index) => new Sequence(cluster, setup.crd, setup.kept, first + index),
  );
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
  "without keep and $storage stored, only a parent's last visible field takes hidden ones along",
  async (setup) => {
    const found = await divergences(setup);
    console.log(`${setup.storage} stored: ${found.length} of ${SEQUENCES} sequences met that limit`);
    for (const { ours, twin, history } of found) {
      const withoutParent = ({ spec: { shared: _, ...spec } = {}, ...rest }) => ({ ...rest, spec });
      expect(withoutParent(ours), history.join("\n")).toEqual(withoutParent(twin));
      expect(twin.spec.shared, history.join("\n")).toMatchObject(ours.spec?.shared ?? {});
      expect([twin.spec.shared.v, twin.spec.shared.w], history.join("\n")).toEqual([undefined, undefined]);
    }
  },
);
