import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { tempFolder } from "../support/cli.ts";
import { crdshiftInProcess } from "../support/cli-in-process.ts";
import { useLambdaApi } from "./lambda-api.ts";

const origin = (id) => `https://r${id}.lambda-url.us-east-1.on.aws/`;
const alias = (Name, FunctionVersion) => ({ Name, FunctionVersion });
const release = (id, Variables = {}) => ({
  [`users?Qualifier=release-${id}`]: { Configuration: { Environment: { Variables } } },
  [`users/url?Qualifier=release-${id}`]: { FunctionUrl: origin(id), CreationTime: `2026-01-${id}T08:00:00Z` },
});
const ACCOUNT = {
  "users/aliases": {
    Aliases: [alias("live", "11"), alias("release-10", "10"), alias("release-candidate", "8")],
    NextMarker: "2",
  },
  "users/aliases?Marker=2": { Aliases: [alias("release-11", "11"), alias("release-9", "9")] },
  ...release("10", { CRDSHIFT_SECRET_PATH: "hunter2" }),
  ...release("11"),
  "users?Qualifier=release-9": {},
};
const ALL_OF_10 = ["users/url?Qualifier=release-10", "users/aliases/release-10", "users?Qualifier=10"];

async function releases(flags: string[], typed?: string) {
  const deleted = await useLambdaApi(ACCOUNT);
  const terminal = Object.assign(new PassThrough(), { isTTY: typed !== undefined });
  if (typed) terminal.write(typed);
  else terminal.end();
  const stdin = vi.spyOn(process, "stdin", "get").mockReturnValue(terminal);
  onTestFinished(() => stdin.mockRestore());
  return { ...(await crdshiftInProcess(["releases", "--lambda", "users", ...flags])), deleted };
}

/** A kubeconfig with a context for each of these clusters, whose one wired CRD is on the second page of their list. */
async function clustersCalling(urls: Record<string, string>) {
  const server = createServer((request, response) => {
    const url = urls[request.url.split("/")[1]];
    const conversion = { strategy: "Webhook", webhook: { clientConfig: { url } } };
    const page = request.url.endsWith("continue=next")
      ? { items: [{ metadata: { name: "users.example.com" }, spec: { conversion } }], metadata: {} }
      : { items: [{ metadata: { name: "plain.example.com" }, spec: {} }], metadata: { continue: "next" } };
    response.end(JSON.stringify(request.url.endsWith("/version") ? { gitVersion: "v1.34.0" } : page));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const names = Object.keys(urls);
  const config = {
    clusters: names.map((name) => ({ name, cluster: { server: `http://127.0.0.1:${server.address().port}/${name}` } })),
    contexts: names.map((name) => ({ name, context: { cluster: name } })),
    "current-context": names.at(-1),
  };
  return ["--kubeconfig", join(tempFolder({ config: JSON.stringify(config) }), "config")];
}

test("the releases are listed newest first, with their dates, their URLs without the secret, and live", async () => {
  expect((await releases([])).stdout.split("\n")).toEqual([
    `  11  2026-01-11T08:00:00Z  ${origin(11)}convert  live`,
    `  10  2026-01-10T08:00:00Z  ${origin(10)}***/convert`,
    "   9    (no URL)",
    "",
  ]);
  expect(JSON.parse((await releases(["--json"])).stdout).releases[1]).toEqual({
    id: "10",
    url: `${origin(10)}***/convert`,
    created: "2026-01-10T08:00:00Z",
    aliases: [],
  });
});

test.each([
  ["y\n", 0, ALL_OF_10],
  ["no\n", 1, []],
  ["", 1, []],
  [undefined, 1, []],
])("deleting asks first, and the answer %j gives status %i", async (typed, status, deleted) => {
  const stderr = expect.stringContaining("No cluster was checked");
  expect(await releases(["--delete", "10"], typed)).toMatchObject({ status, deleted, stderr });
});

test("a deletion that stopped halfway can be finished", async () => {
  const { deleted } = await releases(["--delete", "release-9", "--yes"]);
  expect(deleted).toEqual(["users/aliases/release-9", "users?Qualifier=9"]);
});

test.each([
  ["11", "behind the alias live"],
  ["live", 'no release "live". Its releases: 11, 10, 9'],
])("%s is not deleted, even with --yes", async (id, reason) => {
  const stderr = expect.stringContaining(reason);
  expect(await releases(["--delete", id, "--yes"])).toMatchObject({ status: 1, deleted: [], stderr });
});

test("a release that one of the given contexts still calls, under any path, is not deleted", async () => {
  const kubeconfig = await clustersCalling({
    staging: `${origin(11)}convert`,
    prod: `${origin(10)}hunter2/convert/prod`,
  });
  const remove = (...flags) => releases(["--delete", "10", "--yes", ...kubeconfig, ...flags]);
  const stderr = expect.stringContaining('Context "prod" still calls release 10, for users.example.com');
  expect(await remove("--context", "staging", "--context", "prod")).toMatchObject({ status: 1, deleted: [], stderr });
  expect(await remove()).toMatchObject({ status: 1, deleted: [], stderr });
  expect(await remove("--context", "typo")).toMatchObject({ status: 1, deleted: [] });
  expect(await remove("--context", "staging")).toMatchObject({ status: 0, deleted: ALL_OF_10 });
});
