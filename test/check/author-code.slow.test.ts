import { codec, custom, fill, move } from "crdshift";
import { check } from "crdshift/testing";
import { describe, expect, test } from "vitest";
import { pair } from "./conversions.ts";
import { int32, list, object, short } from "./schemas.ts";

const quick = { runs: 30 };
const coded = (v1, v2, up, down) => pair({ a: v1 }, { b: v2 }, [move("spec.a", "spec.b", codec({ up, down }))]);
const errorsOf = async (checked) =>
  (await check(checked, quick)).errors.map(({ code, message }) => `${code}: ${message}`);

describe("a function that gives the wrong type", () => {
  test("is an error that names both types, for a codec in either direction", async () => {
    expect(await errorsOf(coded(short, int32, String, String))).toEqual([
      expect.stringMatching(
        /^wrong-type: the codec of spec.a gives the type string for .*spec.b has the type integer in v2$/,
      ),
    ]);
    expect(await errorsOf(coded(short, int32, Number, Number))).toEqual([
      expect.stringMatching(/the codec of spec.b gives the type number .*spec.a has the type string in v1$/),
    ]);
  });

  test("is an error inside a codec's result, and for a fill", async () => {
    const inside = coded(
      int32,
      object({ n: list(int32) }),
      (n) => ({ n: [String(n)] }),
      () => undefined,
    );
    expect(await errorsOf(inside)).toEqual([expect.stringContaining("spec.b.n[] has the type integer")]);
    expect(await errorsOf(pair({ a: short }, { a: short, n: int32 }, [fill("v2", "spec.n", () => "1")]))).toEqual([
      expect.stringContaining("the function that fills spec.n gives the type string"),
    ]);
  });

  test("is a warning for custom, which may copy more than the target holds", async () => {
    const up = ({ spec }, draft) => spec?.port && Object.assign(draft, { spec: { port: spec.port } });
    const { errors, warnings } = await check(pair({ port: short }, { port: int32 }, [custom({ up })]), quick);
    expect([...errors, ...warnings]).toMatchObject([{ code: "custom-wrong-type", path: "spec.port" }]);
  });

  test("is not one that gives NaN, a fraction or a miss in a table", async () => {
    expect(await errorsOf(coded(short, int32, Number, String))).toEqual([]);
    const table = { a: "A" };
    expect(await errorsOf(coded(short, short, (text) => table[text], String))).toEqual([]);
  });
});

describe("a function that loops on a large count", () => {
  function countTo(count) {
    for (let step = 0; step < count; step++) String(step).split("");
    return count;
  }

  test("is cut off, and the error names the codec and the value", async () => {
    const huge = { type: "integer", enum: [1, 2 ** 31 - 1] };
    expect(await errorsOf(coded(huge, int32, countTo, (count) => Math.min(count, 1)))).toEqual([
      "slow-code: the codec of spec.a takes more than 500 ms on 2147483647, from v1 to v2",
    ]);
  });

  test("is cut off in custom too, where the error shows the object", async () => {
    const fields = { n: { type: "integer", enum: [1, 2 ** 31 - 1] } };
    expect(await errorsOf(pair(fields, fields, [custom({ down: ({ spec }) => void countTo(spec?.n) })]))).toEqual([
      expect.stringMatching(/^slow-code: custom's down takes .*"n":2147483647.* from v2 to v1$/),
    ]);
  });
});
