import { afterAll, beforeAll, expect, test } from "vitest";
import { startWired } from "../support/wired.ts";
import { setups, twinCrd } from "./twin/index.ts";
import { Sequence } from "./twin/sequence.ts";

const SEQUENCES = Number(process.env.TWIN_SEQUENCES ?? 100);
const FIRST_SEED = Number(process.env.TWIN_SEED ?? 0);
const STEPS = 10;

let cluster: Awaited<ReturnType<typeof startWired>>;

beforeAll(async () => {
  cluster = await startWired("test/e2e/twin");
  await cluster.installCrd(twinCrd);
});

afterAll(() => cluster?.stop());

async function run(setup) {
  const length = setup.kept ? Math.ceil(SEQUENCES / 4) : SEQUENCES;
  const first = FIRST_SEED + setups.indexOf(setup) * SEQUENCES;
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
  return sequences;
}

test.for(setups)(
  "with $storage stored and keep $kept, no sequence diverges from its twin",
  { timeout: 600_000 },
  async (setup) => {
    const sequences = await run(setup);
    const refused = sequences.reduce((sum, sequence) => sum + sequence.refused, 0);
    console.log(`${setup.storage} stored: ${refused} of ${sequences.length * STEPS} writes were refused`);
    const stories = sequences.flatMap(({ divergence, history }) =>
      divergence ? [[...history, divergence].join("\n")] : [],
    );
    expect(stories.join("\n\n")).toBe("");
    expect(refused).toBeLessThanOrEqual((sequences.length * STEPS) / 50);
  },
);
