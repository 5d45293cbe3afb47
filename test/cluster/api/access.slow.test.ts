import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { createServer } from "node:https";
import { connect, createServer as createTcpServer } from "node:net";
import { delimiter, join } from "node:path";
import { pipeline } from "node:stream";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { KubeClient } from "../../../src/cluster/api/client.ts";
import { causeWithoutValues } from "../../../src/cluster/api/errors.ts";
import { findContext } from "../../../src/cluster/api/kubeconfig.ts";
import { crdshift, tempFolder } from "../../support/cli.ts";
import { freePorts } from "../../support/daemon.ts";
import { makeCertificate } from "../../support/tls.ts";

function kubeconfig(cluster, user = {}, name = "test") {
  return JSON.stringify({
    clusters: [{ name: "c", cluster }],
    users: [{ name: "u", user }],
    contexts: [{ name, context: { cluster: "c", user: "u" } }],
    "current-context": name,
  });
}

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

/** A server that gives its version, and leaves other requests to `answer`. */
async function fakeCluster(answer, user = {}, files = {}, more = {}) {
  const tls = makeCertificate();
  const server = createServer(tls, (request, response) => {
    const [status, body] = request.url === "/version" ? [200, { gitVersion: "v1.34.0" }] : answer(request);
    response.writeHead(status).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
    tls.remove();
  });
  const cluster = { server: `https://127.0.0.1:${server.address().port}`, "certificate-authority": "ca.crt", ...more };
  const folder = tempFolder({ config: kubeconfig(cluster, user), "ca.crt": tls.ca, ...files });
  return KubeClient.connect({ kubeconfig: join(folder, "config") });
}

describe("a kubeconfig", () => {
  test("is merged as by kubectl: the first file wins, and a missing one is passed over", () => {
    const folder = tempFolder({
      first: kubeconfig({ server: "https://127.0.0.1:1" }, { tokenFile: "token" }, "first"),
      second: kubeconfig({ server: "https://127.0.0.1:2" }, {}, "second"),
    });
    const env = { KUBECONFIG: ["missing", "first", "second"].map((name) => join(folder, name)).join(delimiter) };
    expect(findContext({}, env)).toMatchObject({ name: "first", user: { tokenFile: join(folder, "token") } });
    expect(findContext({ context: "second" }, env)).toMatchObject({
      name: "second",
      cluster: { server: "https://127.0.0.1:1" },
    });
  });

  test("that is missing, broken or without the context gets a message that quotes no token", () => {
    const folder = tempFolder({
      good: kubeconfig({ server: "https://127.0.0.1:1" }, {}, "staging"),
      broken: 'users:\n- user: {token: "marker}\n',
      empty: "",
    });
    const failure = (name, context?) => () => findContext({ context }, { KUBECONFIG: join(folder, name) });
    expect(failure("missing")).toThrow(/no kubeconfig at .*missing/);
    expect(failure("empty")).toThrow(/no current context/);
    expect(failure("good", "stagin")).toThrow(/no context "stagin". Did you mean "staging"/);
    expect(failure("broken")).toThrow(/^(?!.*marker).*broken/s);
  });

  test("gives its token file and its impersonation to the server", async () => {
    const user = { tokenFile: "token", as: "ada", "as-groups": ["admins"], "as-user-extra": { "a/b": ["c"] } };
    const client = await fakeCluster(({ headers }) => [200, headers], user, { token: "secret\n" });
    expect(await client.get("/")).toMatchObject({
      authorization: "Bearer secret",
      "impersonate-user": "ada",
      "impersonate-group": "admins",
      "impersonate-extra-a%2fb": "c",
    });
  });

  test("gives a user name and password", async () => {
    const client = await fakeCluster(({ headers }) => [200, headers], { username: "ada", password: "secret" });
    expect((await client.get("/")).authorization).toBe(`Basic ${btoa("ada:secret")}`);
  });

  test("has an expired OIDC token renewed once, and saved for kubectl", async () => {
    const jwt = (exp) => `e30.${Buffer.from(JSON.stringify({ exp })).toString("base64url")}.x`;
    const fresh = jwt(Date.now() / 1000 + 3600);
    const forms = [];
    const issuer = await listen(
      createHttpServer(async (request, response) => {
        if (request.method === "POST") forms.push([request.headers.authorization, await text(request)]);
        const tokens = { id_token: fresh, refresh_token: "second" };
        response.end(JSON.stringify(request.method === "POST" ? tokens : { token_endpoint: `http://${issuer}/token` }));
      }),
    );
    const config = { "idp-issuer-url": `http://${issuer}`, "client-id": "id", "client-secret": "secret" };
    const provider = { name: "oidc", config: { ...config, "id-token": jwt(1), "refresh-token": "first" } };
    const client = await fakeCluster(({ headers }) => [200, headers], { "auth-provider": provider });
    const kubeconfig = client.context.userSource.file;
    for (const each of [client, await KubeClient.connect({ kubeconfig })])
      expect((await each.get("/")).authorization).toBe(`Bearer ${fresh}`);
    expect(forms).toEqual([
      [`Basic ${btoa("id:secret")}`, "grant_type=refresh_token&refresh_token=first&client_id=id"],
    ]);
    expect(findContext({ kubeconfig }).user["auth-provider"].config["refresh-token"]).toBe("second");
  });

  test.for(["http", "socks5"])("reaches the server through its %s proxy, under its CA", async (scheme) => {
    const tunnels = [];
    const tunnel = (socket, port, greeting) => {
      tunnels.push(port);
      const upstream = connect(port, "127.0.0.1", () => socket.write(greeting));
      pipeline(socket, upstream, socket, () => {});
    };
    const proxy = createTcpServer(async (socket) => {
      const [first] = await once(socket, "data");
      if (scheme === "http") return tunnel(socket, Number(/:(\d+)/.exec(first)[1]), "HTTP/1.1 200 OK\r\n\r\n");
      socket.write(Buffer.from([5, 0]));
      const [request] = await once(socket, "data");
      tunnel(socket, request.readUInt16BE(request.length - 2), Buffer.from([5, 0, 0, 1, 127, 0, 0, 1, 0, 0]));
    });
    const through = { "proxy-url": `${scheme}://${await listen(proxy)}` };
    const client = await fakeCluster(() => [200, { reached: true }], {}, {}, through);
    expect(await client.get("/")).toEqual({ reached: true });
    expect(tunnels).toContain(Number(new URL(client.context.cluster.server).port));
  });

  test("has its credential plugin run once, and again when the token is refused", async () => {
    const counter = join(tempFolder({ runs: "" }), "runs");
    const script = `fs.appendFileSync(process.argv[1], "x");
      console.log(JSON.stringify({ status: { token: fs.readFileSync(process.argv[1], "utf8") } }))`;
    let valid = "x";
    const exec = { command: process.execPath, args: ["-e", script, counter] };
    const client = await fakeCluster(
      ({ headers }) => [headers.authorization === `Bearer ${valid}` ? 200 : 401, { valid }],
      { exec },
    );
    expect([await client.get("/"), await client.get("/")]).toEqual([{ valid: "x" }, { valid: "x" }]);
    valid = "xx";
    expect(await client.get("/")).toEqual({ valid: "xx" });
    valid = "never";
    await expect(client.get("/")).rejects.toThrow(/does not accept the credentials of context "test"/);
  });

  test("whose credential plugin is not installed gets its hint", async () => {
    const exec = { command: "./no-such-plugin", installHint: "Install the plugin." };
    await expect(fakeCluster(() => [], { exec })).rejects.toThrow(
      /credential plugin .*no-such-plugin.*Install the plugin/s,
    );
  });
});

test("a refusal of an invalid object is told by its fields, without its values", async () => {
  const status = {
    message: 'spec.pin: Invalid value: "marker"',
    details: { causes: [{ field: "spec.pin", message: "marker" }] },
  };
  const client = await fakeCluster(() => [422, status]);
  expect(await client.write("PATCH", "/", {}).catch(causeWithoutValues)).toBe(
    "the API server finds it invalid at spec.pin",
  );
});

test("a cluster that cannot be reached is named with its context, and no stack", async () => {
  const server = `https://127.0.0.1:${(await freePorts(1))[0]}`;
  const file = join(tempFolder({ config: kubeconfig({ server }) }), "config");
  const { status, stderr } = await crdshift(["doctor", "functions/users", "--kubeconfig", file]);
  expect(status).toBe(1);
  expect(stderr).toMatch(
    /^crdshift: Cannot reach the cluster of context "test" at https:\S+ connection refused\. [^\n]+\n$/,
  );
});
