import { Agent } from "node:http";
import { deflateRawSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { PRESERVED_PREFIX } from "../../../src/core/rules/metadata.ts";
import { until } from "../../support/daemon.ts";
import { head, rawClient, requestInFlight } from "../raw-client.ts";
import { httpCall, startServer } from "../transports.ts";
import { review, widget, widgets } from "../widget.ts";

const bodyOf = (colour: string) => JSON.stringify(review([widget("v1", { colour, legacy: "old" })]));
const small = bodyOf("red");
const MB = 1024 * 1024;

test("200 connections at once get no failed call, and each its own answer", async () => {
  const { url, logs } = await startServer();
  const agents = Array.from({ length: 200 }, () => new Agent({ keepAlive: true, maxSockets: 1 }));
  onTestFinished(() => void agents.map((agent) => agent.destroy()));
  const client = async (agent, id) => {
    for (let call = 0; call < 10; call++) {
      const { text } = await httpCall(url, { body: bodyOf(`${id}/${call}`) }, agent);
      expect(JSON.parse(text).response.convertedObjects[0].spec.color).toBe(`${id}/${call}`);
    }
  };
  await Promise.all(agents.map(client));
  expect(logs).toMatchObject([{ event: "listening" }]);
});

test("requests that queue too long behind slow conversions are told to retry, and the server recovers", async () => {
  const slow = {
    ...widgets,
    convert(...args) {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30);
      return widgets.convert(...args);
    },
  };
  const { url, port } = await startServer([slow], { maxWaitMs: 50 });
  const clients = await Promise.all(Array.from({ length: 20 }, () => requestInFlight(port, small)));
  // The server shares this thread, so it finds all of them complete at once.
  await Promise.all(clients.map((client) => client.finish()));
  const answers = await Promise.all(clients.map((client) => client.waitFor(/Success|Try again/)));
  const refused = answers.filter((answer) => !answer.includes("Success"));
  expect(refused.length).toBeGreaterThan(10);
  expect(refused.length).toBeLessThan(20);
  for (const answer of refused) expect(answer).toMatch(/ 429 .*\r\nretry-after: 1\r\n/s);
  expect((await httpCall(url, { body: small })).status).toBe(200);
});

test("when large bodies fill the memory budget, others are told to retry while ordinary reviews go on", async () => {
  const { url, port } = await startServer([widgets], { maxBufferedBytes: 1.5 * MB });
  const body = bodyOf("x".repeat(MB));
  const hog = await requestInFlight(port, body);
  const refused = await until("a refusal", async () => {
    const answer = await httpCall(url, { body });
    return answer.status !== 200 && answer;
  });
  expect([refused.status, refused.headers["retry-after"]]).toEqual([429, "1"]);
  expect((await httpCall(url, { body: small })).status).toBe(200);
  await hog.finish();
  await hog.waitFor(/Success|Try again/);
  for (let call = 0; call < 3; call++) expect((await httpCall(url, { body })).status).toBe(200);
});

test("clients that abort, at any point, leave the whole budget free", async () => {
  const { url, port, logs } = await startServer([widgets], { maxBufferedBytes: 1.1 * MB });
  const body = bodyOf("x".repeat(MB));
  const whole = head(body.length) + body;
  for (const length of [0, 10, 100, MB / 2, whole.length, whole.length + MB / 2]) {
    for (const abort of ["destroy", "resetAndDestroy"]) {
      const client = await rawClient(port);
      await client.send((whole + whole).slice(0, length));
      client.socket[abort]();
    }
  }
  await until("the budget to be free", async () => (await httpCall(url, { body })).status === 200, 20_000);
  expect(logs.filter(({ level }) => level === "error")).toEqual([]);
});

test("clients that stall or trickle are cut off, and hold nobody up meanwhile", async () => {
  const { url, port } = await startServer([widgets], { requestTimeoutMs: 2000 });
  const starts = ["", "POST /conv", head(1000), `${head(1000)}{`];
  const clients = await Promise.all(starts.map(() => rawClient(port)));
  await Promise.all(clients.map((client, index) => client.send(starts[index])));
  const trickle = setInterval(() => clients[3].send(" "), 50);
  onTestFinished(() => clearInterval(trickle));
  expect((await httpCall(url, { body: small })).status).toBe(200);
  await Promise.all(clients.map(({ closed }) => closed));
  expect(clients[2].received()).toContain("408");
});

describe("a small request whose large answer is never read", () => {
  const z = deflateRawSync(`[{"p":[],"v":"${"x".repeat(12 * MB)}"}]`).toString("base64");
  const annotations = { [`${PRESERVED_PREFIX}x`]: JSON.stringify({ f: 1, l: "v1>v2", p: ["spec", "legacy"], z }) };
  const body = JSON.stringify(review([{ ...widget("v2", {}), metadata: { annotations } }], "v1"));

  /** Gives the way to ask whether a review of a megabyte finds room beside that answer. */
  async function leaveUnread(requestTimeoutMs: number) {
    const { url, port } = await startServer([widgets], { requestTimeoutMs, maxBufferedBytes: 12.5 * MB });
    const deaf = await rawClient(port);
    deaf.socket.pause();
    await deaf.send(head(body.length) + body);
    await until("the answer to begin", () => deaf.socket.readableLength > 0);
    return () => httpCall(url, { body: bodyOf("x".repeat(MB)) }).then(({ status }) => status, String);
  }

  test("counts against the budget", async () => {
    expect(await (await leaveUnread(600_000))()).toBe(429);
  });

  test("loses its share when its time is up", async () => {
    const status = await leaveUnread(2000);
    await until("the budget to be free", async () => (await status()) === 200, 60_000);
  });
});

test("a body that arrives one byte at a time converts", async () => {
  const client = await rawClient((await startServer()).port);
  const pieces = [...Buffer.from(bodyOf("赤"))].map((byte) => `1\r\n${String.fromCharCode(byte)}\r\n`).join("");
  await client.send("POST /convert HTTP/1.1\r\nHost: test\r\nTransfer-Encoding: chunked\r\n\r\n");
  await client.send(Buffer.from(`${pieces}0\r\n\r\n`, "latin1"));
  await client.waitFor(/"color":"赤".*Success/);
});

test("a body that is declared too large is refused before any of it is sent", async () => {
  const client = await rawClient((await startServer()).port);
  await client.send(head(32 * MB + 1));
  expect(await client.waitFor(/32 MiB/)).toMatch(/^HTTP\/1.1 413/);
});

test("a chunked body is refused when it passes the limit, and the connection stays usable", async () => {
  const client = await rawClient((await startServer()).port);
  await client.send("POST /convert HTTP/1.1\r\nHost: test\r\nTransfer-Encoding: chunked\r\n\r\n");
  for (let chunk = 0; chunk < 33; chunk++) await client.send(`${MB.toString(16)}\r\n${" ".repeat(MB)}\r\n`);
  await client.waitFor(/413.*32 MiB/s);
  await client.send(`0\r\n\r\n${head(small.length)}${small}`);
  await client.waitFor(/Success/);
});

test.each([
  "\0\xff\r\n\r\n",
  "GET //[ HTTP/1.1\r\nHost: a\r\n\r\n",
  "GET /%zz/info HTTP/1.1\r\nHost: [\r\n\r\n",
  "TRACE /convert HTTP/1.1\r\nHost: a\r\n\r\n",
  "POST /convert HTTP/1.1\r\nHost: a\r\nContent-Length: -1\r\n\r\n",
  "POST /convert HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
])("the malformed request %j is refused, and the server goes on", async (text) => {
  const { url, port } = await startServer();
  const client = await rawClient(port);
  await client.send(text);
  await client.waitFor(/^HTTP\/1.1 4\d\d/);
  expect((await httpCall(url, { body: small })).status).toBe(200);
});
