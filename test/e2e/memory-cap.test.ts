import { deflateRawSync } from "node:zlib";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { PRESERVED_PREFIX } from "../../src/core/rules/metadata.ts";
import { type Daemon, startDaemon, until, untilUp } from "../support/daemon.ts";
import { httpCall } from "../webhook/transports.ts";
import { review, widget } from "../webhook/widget.ts";
import { bundleWidgets } from "../webhook/widget-bundle.ts";

const MiB = 1024 * 1024;
const SUCCESS = '"Success"';
let bundle: Awaited<ReturnType<typeof bundleWidgets>>;
let daemon: Daemon;
let url: string;
/** How many values a review may hold besides its envelope, as the server states it. */
let most: number;

const post = (body: string) => httpCall(url, { body });
const reviewText = (objects, desired = "v2") => JSON.stringify(review(objects, desired));
const holding = (text: string) => reviewText([widget("v1", { free: { a: "HERE" } })]).replace('"HERE"', text);
const many = (count: number, item) => Array.from({ length: count }, (_, index) => item(index));

/** An object with an annotation of ours that unpacks to these edits. */
function packing(edits: string, name: string) {
  const z = deflateRawSync(edits).toString("base64");
  const annotations = { [`${PRESERVED_PREFIX}bomb`]: JSON.stringify({ f: 1, l: "v1>v2", p: ["spec", "legacy"], z }) };
  return { ...widget("v2", {}), metadata: { name, annotations } };
}

async function expectAnswer(body: string, status: number, words: string) {
  const answer = await post(body);
  expect([answer.status, answer.text.includes(words) || answer.text.slice(0, 500)]).toEqual([status, true]);
}

beforeAll(async () => {
  bundle = await bundleWidgets();
});

// A server that has died is replaced, so that one failure does not hide the others.
beforeEach(async () => {
  if (daemon?.running()) return;
  daemon = startDaemon(process.execPath, ["--max-old-space-size=256", bundle.file], { HOST: "127.0.0.1", PORT: "0" });
  const [, port] = await untilUp("The webhook", daemon, () => /"port":(\d+)\D/.exec(daemon.output()));
  url = `http://127.0.0.1:${port}`;
  most ??= Number(/over (\d+) JSON values/.exec((await post(`[${"0,".repeat(4e6)}0]`)).text)[1]) - 50;
});

afterAll(async () => {
  await daemon.stop();
  bundle.remove();
});

describe("with a heap of 256 MiB, the Node bundle", () => {
  test.each([
    ["a body just under 32 MiB", () => holding(`"語${"x".repeat(32 * MiB - 1000)}"`)],
    ["the deepest nesting allowed", () => holding("[".repeat(497) + "]".repeat(497))],
    ["the most values allowed, an int64 among them", () => holding(`[${"{},".repeat(most)}9007199254740993]`)],
    ["as many values as etcd can store", () => holding(`[${"0,".repeat(786_000)}9007199254740993]`)],
    ["as many objects as etcd can store", () => holding(`[${"{},".repeat(524_000)}9007199254740993]`)],
    ["as many keys of one map", () => holding(`{${many(most, (key) => `"k${key}":{}`)}}`)],
    ["the most objects allowed", () => reviewText(many(most / 7, () => widget("v1", {})))],
  ])("converts %s", (_, body) => expectAnswer(body(), 200, SUCCESS));

  test.each([
    ["a body over 32 MiB", () => " ".repeat(32 * MiB + 1), 413, "32 MiB"],
    ["32 MiB of open brackets", () => "[".repeat(32 * MiB), 413, "JSON values"],
    ["32 MiB of empty objects", () => reviewText([]).replace("[]", `[${"{},".repeat(11e6)}{}]`), 413, "more memory"],
    ["an object of 32 MiB, by its name", () => holding(`[${"{},".repeat(11e6)}{}]`), 200, "shop/one: it holds over"],
  ])("refuses %s", (_, body, status, words) => expectAnswer(body(), status, words));

  test("fails an object whose hidden fields, as many as a review may hold, do not fit in annotations", () => {
    const items = many(most / 3, (index) => ({ name: `${index}`, note: "x" }));
    return expectAnswer(reviewText([widget("v1", { items })]), 200, "do not fit in annotations");
  });

  test.each([
    ["64 MiB", () => " ".repeat(64 * MiB)],
    ["five million values", () => `[{"p":[],"v":[${"{},".repeat(5e6)}{}]}]`],
    ["a million edits", () => `[${'{"p":[]},'.repeat(1.5e6)}{"p":[]}]`],
  ])("drops an annotation that unpacks to %s", async (name, edits) => {
    await expectAnswer(reviewText([packing(edits(), name)], "v1"), 200, SUCCESS);
    await until("its log line", () => new RegExp(`"dropped-annotation".*"name":"${name}"`).test(daemon.output()));
  });

  test("fails a small review whose many annotations, each within the limit, unpack to gigabytes", () => {
    const object = packing(`[{"p":[],"v":"${"x".repeat(15 * MiB)}"}]`, "one");
    return expectAnswer(reviewText(Array(200).fill(object), "v1"), 200, "outgrows the function's memory");
  });

  test("takes what fits of five bodies of 30 MiB at once, and asks the rest to retry", async () => {
    const body = holding(`"${"x".repeat(30 * MiB)}"`);
    const answers = await Promise.all(many(5, () => post(body)));
    const outcomes = answers.map(({ status, headers }) => `${status} ${headers["retry-after"]}`);
    expect(new Set(outcomes)).toEqual(new Set(["200 undefined", "429 1"]));
    await expectAnswer(holding("1"), 200, SUCCESS);
  });
});
