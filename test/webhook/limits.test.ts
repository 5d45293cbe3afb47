import { describe, expect, test } from "vitest";
import { checkLimits } from "../../src/webhook/limits.ts";
import { open, TRANSPORTS } from "./transports.ts";
import { review, widget } from "./widget.ts";

/** The text of a widget with this JSON three levels below its root. */
const holding = (json: string) => JSON.stringify(widget("v1", { free: { a: "HERE" } }, "big")).replace('"HERE"', json);
const nested = (depth: number) => holding("[".repeat(depth - 3) + "]".repeat(depth - 3));
const numbers = (count: number) => holding(`[${"0,".repeat(count - 1)}0]`);
const reviewOf = (...texts: string[]) => JSON.stringify(review(["HERE"])).replace('"HERE"', texts.join());

describe.each(TRANSPORTS)("through %s", (transport) => {
  test.each([
    ["nested 500 deep", () => nested(500)],
    ["with as many values as etcd can store", () => numbers(786_000)],
    ["with brackets and commas in a long string", () => holding(JSON.stringify(`\\"${"[{,".repeat(300_000)}\\`))],
  ])("an object %s converts", async (_, text) => {
    const { call } = await open(transport);
    expect((await call({ body: reviewOf(text()) })).text.slice(-40)).toContain('"Success"');
    expect(() => checkLimits(JSON.parse(text()))).not.toThrow();
  });

  test.each([
    ["nested 501 deep", () => nested(501), "it nests more than 500 levels deep. Flatten it or delete it"],
    ["nested 10,000 deep", () => nested(10_000), "it nests more than 500 levels deep. Flatten it or delete it"],
    ["with too many values", () => numbers(800_000), "it holds over 800000 JSON values. Shrink it or delete it"],
  ])("an object %s is named in the failure and the log, as the commands name it", async (_, text, reason) => {
    const { call, logs } = await open(transport);
    const answer = await call({ body: reviewOf(JSON.stringify(widget("v1", {})), text()) });
    const { result } = JSON.parse(answer.text).response;
    expect(result).toEqual({ status: "Failure", message: expect.stringContaining(`Widget shop/big: ${reason}`) });
    expect(logs).toMatchObject([{ event: "failure", kind: "Widget", namespace: "shop", name: "big" }]);
    expect(() => checkLimits(JSON.parse(text()))).toThrow(result.message);
  });
});

test("an object that is too large to parse is named all the same, unless the review has others", async () => {
  const { call, logs } = await open("the Hono app");
  const { response } = JSON.parse((await call({ body: reviewOf(numbers(4_100_000)) })).text);
  expect(response).toMatchObject({ uid: "uid-1", result: { status: "Failure" } });
  expect(() => checkLimits(JSON.parse(numbers(4_100_000)))).toThrow(response.result.message);
  expect(logs).toMatchObject([{ event: "failure", name: "big" }]);
  const several = await call({ body: reviewOf(...Array(6).fill(numbers(700_000))) });
  expect(several).toMatchObject({ status: 413, text: expect.stringContaining("Send fewer objects at once") });
});
