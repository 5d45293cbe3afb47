import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { renameSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:https";
import { dirname, join } from "node:path";
import { connect } from "node:tls";
import { serve } from "crdshift/node";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { PRESERVED_PREFIX } from "../../../src/core/rules/metadata.ts";
import { tempFolder } from "../../support/cli.ts";
import { freePorts, until } from "../../support/daemon.ts";
import { makeCertificate } from "../../support/tls.ts";
import { head, rawClient, requestInFlight } from "../raw-client.ts";
import { httpCall, startServer } from "../transports.ts";
import { GROUP, MARKER, review, widget, widgets } from "../widget.ts";

const body = JSON.stringify(review([widget("v1", { colour: "red" })]));
afterEach(() => void vi.unstubAllEnvs());

test("it listens on loopback at PORT, and logs that once", async () => {
  const [port] = await freePorts(1);
  vi.stubEnv("PORT", String(port));
  vi.stubEnv("HOST", "");
  const { url, logs } = await startServer([widgets], { host: undefined, port: undefined });
  expect(url).toBe(`http://127.0.0.1:${port}`);
  expect(logs).toMatchObject([{ event: "listening", host: "127.0.0.1", port }]);
});

test("a program that embeds the server keeps its own Request and Response", async () => {
  const { url } = await startServer();
  expect(await fetch(`${url}/healthz`)).toBeInstanceOf(Response);
});

test("a port that is taken or malformed gets a clear error, and leaves nothing listening", async () => {
  const { port: taken } = await startServer();
  const [port] = await freePorts(1);
  await expect(startServer([widgets], { port: taken })).rejects.toThrow("the port is in use");
  await expect(startServer([widgets], { port, metricsPort: taken })).rejects.toThrow("the port is in use");
  await startServer([widgets], { port });
  vi.stubEnv("PORT", "http");
  await expect(serve([widgets])).rejects.toThrow('PORT must be a whole number from 0 to 65535, not "http"');
});

test("a connection is kept for longer than the API server's 90 s, and serves one review after another", async () => {
  const client = await rawClient((await startServer()).port);
  await client.send((head(body.length) + body).repeat(2));
  const received = await client.waitFor(/Success.*Success/s);
  expect(Number(/keep-alive: timeout=(\d+)/i.exec(received)?.[1])).toBeGreaterThan(90);
});

test("closing finishes the request in flight, ends idle connections and accepts no more", async () => {
  const { port, url, close } = await startServer();
  const idle = await rawClient(port);
  await idle.send(head(body.length) + body);
  await idle.waitFor(/Success/);
  const silent = await rawClient(port);
  const busy = await requestInFlight(port, body);
  const closing = close();
  await Promise.all([idle.closed, silent.closed]);
  await expect(httpCall(url, { body })).rejects.toThrow("ECONNREFUSED");
  await busy.finish();
  await Promise.all([busy.closed, closing]);
  expect(busy.received()).toMatch(/200 OK.*connection: close.*Success/is);
});

test("a closed server leaves no signal handler behind", async () => {
  const count = () => process.listenerCount("SIGTERM") + process.listenerCount("SIGINT");
  const before = count();
  const { close } = await startServer([widgets], { signals: true });
  expect(count()).toBe(before + 2);
  await close();
  expect(count()).toBe(before);
});

describe("Prometheus metrics", () => {
  const scrape = (url, path = "/metrics") => httpCall(url, { method: "GET", path });

  test("they count calls, objects, dropped annotations and unknown fields, on a port of their own", async () => {
    const { url, metricsPort } = await startServer([widgets], { metricsPort: 0 });
    const post = (objects, desired) => httpCall(url, { body: JSON.stringify(review(objects, desired)) });
    await post([widget("v1", {}), widget("v1", { brandNew: 1 })], "v2");
    await post([widget("v1", { mode: "throw", password: MARKER })], "v2");
    await post([{ ...widget("v2", {}), metadata: { annotations: { [`${PRESERVED_PREFIX}x`]: MARKER } } }], "v1");
    await httpCall(url, { body: "{" });

    const { text, headers } = await scrape(`http://127.0.0.1:${metricsPort}`);
    const kind = `group="${GROUP}",kind="Widget"`;
    expect(headers["content-type"]).toContain("version=0.0.4");
    expect(text.split("\n")).toEqual(
      expect.arrayContaining([
        'crdshift_requests_total{code="200"} 3',
        'crdshift_requests_total{code="400"} 1',
        'crdshift_request_duration_seconds_bucket{le="30"} 4',
        "crdshift_request_duration_seconds_count 4",
        `crdshift_conversions_total{${kind},from="v1",to="v2",result="success"} 2`,
        `crdshift_conversions_total{${kind},from="v1",to="v2",result="failure"} 1`,
        `crdshift_dropped_annotations_total{${kind}} 1`,
        `crdshift_unknown_fields_total{${kind}} 1`,
      ]),
    );
    expect(text).not.toContain(MARKER);
    expect((await scrape(url)).status).toBe(404);
  });

  test("no caller can add a label value", async () => {
    const { url } = await startServer([widgets], { metrics: true });
    for (let n = 0; n < 5; n++) {
      await httpCall(url, { body: JSON.stringify(review([{ ...widget("v1", {}), kind: `Made${n}` }])) });
      await httpCall(url, { body: JSON.stringify(review([widget(`made${n}`, {})], `made${n}`)) });
    }
    const { text } = await scrape(url);
    expect(text).not.toMatch(/made\d/i);
    expect(text.match(/^crdshift_conversions_total.* 5$/gm)).toHaveLength(2);
  });

  test("on the public port they stand behind the secret path", async () => {
    const { url } = await startServer([widgets], { metrics: true, secretPath: "s3cret" });
    expect([(await scrape(url)).status, (await scrape(url, "/s3cret/metrics")).status]).toEqual([404, 200]);
  });
});

describe.skipIf(spawnSync("openssl", ["version"]).error)("TLS (needs openssl)", () => {
  function certificate() {
    const made = makeCertificate();
    onTestFinished(made.remove);
    return made;
  }
  const converts = (url, { ca }) =>
    new Promise((resolve) => {
      request(`${url}/convert`, { method: "POST", ca, agent: false }, (answer) => resolve(answer.resume().statusCode))
        .on("error", () => resolve(false))
        .end(body);
    });

  test("a renewed secret is taken up without a restart, and a broken one leaves the old in use", async () => {
    const [first, second] = [certificate(), certificate()];
    const folder = tempFolder();
    // Kubernetes exchanges a link to the folder that holds a secret's files.
    const mount = ({ certFile }) => {
      symlinkSync(dirname(certFile), join(folder, "next"));
      renameSync(join(folder, "next"), join(folder, "data"));
    };
    mount(first);
    vi.stubEnv("CRDSHIFT_TLS_CERT", join(folder, "data/tls.crt"));
    vi.stubEnv("CRDSHIFT_TLS_KEY", join(folder, "data/tls.key"));
    const { url, logs } = await startServer();
    const logged = (name) => until(name, () => logs.some(({ event }) => event === name));
    expect([await converts(url, first), await converts(url, second)]).toEqual([200, false]);

    writeFileSync(first.certFile, second.cert);
    await logged("certificate-kept");
    expect(await converts(url, first)).toBe(200);

    mount(second);
    await logged("certificate-reloaded");
    expect([await converts(url, first), await converts(url, second)]).toEqual([false, 200]);
  });

  test("closing does not wait for a connection that shook hands and never asked anything", async () => {
    const tls = certificate();
    const { port, close } = await startServer([widgets], { tls, requestTimeoutMs: 3_600_000 });
    const spare = connect({ host: "127.0.0.1", port, ca: tls.ca }).on("error", () => {});
    await once(spare.resume(), "session");
    await close();
    await until("the connection to end", () => spare.destroyed);
  });

  test("files that are missing, swapped or of two pairs are refused at the start", async () => {
    const [{ certFile, keyFile, key }, other] = [certificate(), certificate()];
    const start = (tls) => startServer([widgets], { tls });
    await expect(start({ certFile: "none.crt", keyFile })).rejects.toThrow("none.crt cannot be read (ENOENT)");
    await expect(start({ certFile: keyFile, keyFile: certFile })).rejects.toThrow("holds no certificate");
    await expect(start({ certFile, keyFile: other.keyFile })).rejects.toThrow("is not the key of the certificate");
    await expect(start({ certFile, keyFile: key })).rejects.toThrow(
      /^The TLS key must be given as the path of a file.$/,
    );
    vi.stubEnv("CRDSHIFT_TLS_CERT", certFile);
    await expect(start(undefined)).rejects.toThrow("Set both");
  });
});
