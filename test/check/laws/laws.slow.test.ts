import { ConversionError, conversion, custom, link, withoutPreserved } from "crdshift";
import { assertLaws, checkLaws } from "crdshift/testing";
import { describe, expect, test } from "vitest";
import { PRESERVED_PREFIX } from "../../../src/core/rules/metadata.ts";
import { hiddenInKeyedList, hiddenInList, hiddenInParent, pair, sound } from "../conversions.ts";
import { int64, list, map, object, specs, string } from "../schemas.ts";
import {
  forgettingOnEdit,
  keyedByContent,
  keyedByIndex,
  lossy,
  overridingEdits,
  revivingParents,
  withConvert,
} from "./broken-cores.ts";

const runs = Number(process.env.LAW_RUNS || 60);
const seed = Number(process.env.LAW_SEED || 1);

async function violation(conversion) {
  const [{ violations }] = await checkLaws(conversion, { runs: 300 });
  expect(violations.length).toBeGreaterThan(0);
  return violations[0];
}

/** The conversion with each result changed afterwards. */
const tampered = (real, change) =>
  withConvert(real, (object, version, options) => change(real.convert(object, version, options), object, options));

describe("the laws hold, with no false alarm, for", () => {
  test.each(Object.keys(sound))("%s", (name) => assertLaws(sound[name](), { runs, seed }), 120_000 + 20 * runs);
});

describe("law 2 is broken by a restore that", () => {
  test("lets the stashed object override an edit", async () => {
    const found = await violation(overridingEdits(hiddenInParent()));
    expect(found).toMatchObject({ law: 2, message: expect.stringContaining("overrides") });
    expect(found.edits).toHaveLength(1);
  });

  test("forgets the hidden fields when the spec is edited", async () => {
    const found = await violation(forgettingOnEdit(hiddenInParent()));
    expect(found).toMatchObject({ law: 2, message: expect.stringContaining("was not touched") });
  });

  test("revives a deleted parent", async () => {
    expect(await violation(revivingParents(hiddenInParent()))).toMatchObject({
      law: 2,
      message: expect.stringContaining("spec.p was deleted, and is back"),
    });
  });

  test("loses the hidden fields of an edited item that has no keys", async () => {
    const items = (more) => ({ items: list(object({ name: string, port: string, ...more })) });
    const found = await violation(keyedByContent(pair(items({ h: string }), items({}))));
    expect(found).toMatchObject({ law: 2, message: expect.stringMatching(/items\[\d\]\.h of v1 was not touched/) });
  });

  test("loses them when a Go client only respells an item", async () => {
    // With one value in each item, any other edit makes a new item.
    const wait = { type: "string", pattern: "^[1-9][0-9]m(0s)?$" };
    const items = (more) => ({ items: list({ ...object({ wait, ...more }), required: ["wait"] }) });
    const found = await violation(keyedByContent(pair(items({ h: string }), items({}))));
    expect(found).toMatchObject({ law: 2, message: expect.stringContaining("was not touched") });
    expect(JSON.stringify(found.edits)).toMatch(/"\d\dm(0s)?"/);
  });

  test.each([
    ["without keys", hiddenInList],
    ["with keys", hiddenInKeyedList],
  ])("is keyed by index, in a list %s", async (_, make) => {
    const found = await violation(keyedByIndex(make()));
    expect(found).toMatchObject({ law: 2, message: expect.stringMatching(/spec\.items\[\d\]/) });
    expect(found.object.spec.items.length).toBeLessThanOrEqual(2);
    expect(found.edits).toHaveLength(1);
  });
});

describe("the other laws are broken by", () => {
  test("1: a conversion that preserves nothing, shown on the smallest object", async () => {
    const { law, object, seed } = await violation(lossy(hiddenInParent()));
    expect([law, object.spec, seed]).toEqual([1, { p: { h: "a" } }, 1]);
  });

  test("3: a custom function that takes a required field for granted, shown on a partial object", async () => {
    const trusting = pair({ name: string }, { name: string }, [
      custom({ up: (source) => source.metadata.name.trim() }),
    ]);
    expect(await violation(trusting)).toMatchObject({ law: 3, partial: true });
  });

  test.each([
    ["a field that the target prunes", { extra: 1 }],
    ["a value of the wrong type", { spec: { p: 1 } }],
  ])("4: %s", async (_, fields) => {
    expect((await violation(tampered(hiddenInParent(), (result) => ({ ...result, ...fields })))).law).toBe(4);
  });

  test("5: a custom function with a counter", async () => {
    let calls = 0;
    const up = (_, draft) => Object.assign(draft, { spec: { id: String(calls++) } });
    expect((await violation(pair({}, { id: string }, [custom({ up })]))).law).toBe(5);
  });

  test("5: a conversion that changes its input", async () => {
    const real = pair({ a: string }, { a: string });
    const careless = tampered(real, (result, input) => Object.assign(input, result));
    expect((await violation(careless)).law).toBe(5);
  });

  test("6: a custom function that rounds an int64, although the round trip hides it", async () => {
    const up = ({ spec }, draft) => spec?.size !== undefined && Object.assign(draft.spec, { size: Number(spec.size) });
    expect(await violation(pair({ size: int64 }, { size: int64 }, [custom({ up })]))).toMatchObject({ law: 6 });
  });

  test("6: a conversion that drops a __proto__ key", async () => {
    const real = pair({ env: map(string) }, { env: map(string) });
    const careless = tampered(real, (result) =>
      result.spec?.env ? { ...result, spec: { env: Object.assign({}, result.spec.env) } } : result,
    );
    expect((await violation(careless)).law).toBe(6);
  });

  test("7: an annotation on an object that loses nothing", async () => {
    const noisy = tampered(pair({ a: string }, { a: string }), (result, _, options) => {
      const annotations = { ...result.metadata.annotations, [`${PRESERVED_PREFIX}always`]: "{}" };
      return options.preserve ? { ...result, metadata: { ...result.metadata, annotations } } : result;
    });
    expect((await violation(noisy)).law).toBe(7);
  });

  test("8: a conversion that goes another way in one call than in two", async () => {
    const real = conversion(specs({ a: string }, { a: string }, { a: string, via: string }), [
      link("v1", "v2"),
      link("v2", "v3"),
    ]);
    const hasty = tampered(real, (result, input) =>
      input.apiVersion.endsWith("v1") && result.apiVersion.endsWith("v3") ? { ...result, spec: { via: "v1" } } : result,
    );
    expect(await violation(hasty)).toMatchObject({ law: 8, from: "v1", to: "v3" });
  });

  test("9: a restore that forgets the hidden fields when a label is added", async () => {
    const real = hiddenInParent();
    const touchy = withConvert(real, (object, version, options) =>
      real.convert(
        object.metadata?.labels?.["check.crdshift.dev/unrelated"] ? withoutPreserved(object) : object,
        version,
        options,
      ),
    );
    expect(await violation(touchy)).toMatchObject({ law: 9, message: expect.stringContaining("at spec.p") });
  });

  test("7: an error that holds a value", async () => {
    const long = { type: "string", minLength: 20 };
    const talkative = tampered(pair({ a: long }, { a: long }), (result) => {
      if (result.spec?.a) throw new ConversionError(`cannot take ${result.spec.a}`);
      return result;
    });
    expect((await violation(talkative)).law).toBe(7);
  });
});

test("assertLaws rejects with the law, the smallest object and the seed, and that seed finds it again", async () => {
  const broken = forgettingOnEdit(hiddenInParent());
  const { message } = await assertLaws(broken, { seed: 42 }).catch((error) => error);
  expect(message).toMatch(
    /^Widget: law 2 \(Edits win\) is broken from v1 to v2: .*\nsmallest object: \{.*\nthen, in v2: .*\nseed: 42/,
  );
  await expect(assertLaws(broken, { seed: 42 })).rejects.toThrow(message);
});
