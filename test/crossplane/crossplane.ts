import { copyFileSync, readdirSync } from "node:fs";
import { createSecureServer } from "node:http2";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { readDocuments } from "../../src/files/read.ts";
import { tempFolder } from "../support/cli.ts";
import type { Cluster } from "../support/cluster.ts";
import { startDaemon } from "../support/daemon.ts";
import { builtCrossplane, CROSSPLANE_RELEASE } from "../support/go-builds.ts";
import { makeCertificate } from "../support/tls.ts";

export const FUNCTION = "config-map";

const varint = (number) => (number < 128 ? [number] : [(number % 128) + 128, ...varint(number >> 7)]);

/** A field of a protocol buffer that holds a text or a message. */
function field(number, ...parts) {
  const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.from([number * 8 + 2, ...varint(content.length)]), content]);
}

/** The fields of a google.protobuf.Struct of texts and objects. */
function struct(object) {
  const encode = (value) => (typeof value === "string" ? field(3, value) : field(5, ...struct(value)));
  return Object.entries(object).map(([key, value]) => field(1, field(1, key), field(2, encode(value))));
}

/** A composition function that gives each composite one ConfigMap. */
async function serveFunction(tls) {
  const configMap = { apiVersion: "v1", kind: "ConfigMap", metadata: { namespace: "default" } };
  const response = field(2, field(2, field(1, "settings"), field(2, field(1, ...struct(configMap)))));
  const frame = Buffer.concat([Buffer.alloc(5), response]);
  frame.writeUInt32BE(response.length, 1);
  const server = createSecureServer(tls).on("stream", (stream) => {
    stream.on("error", () => {});
    stream.respond({ ":status": 200, "content-type": "application/grpc" }, { waitForTrailers: true });
    stream.on("wantTrailers", () => stream.sendTrailers({ "grpc-status": "0" }));
    stream.resume().on("end", () => stream.end(frame));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

/** Runs Crossplane itself until the current test ends. */
export async function runCrossplane(cluster: Cluster) {
  // Its metrics and its probes listen on every interface.
  const exposed = Object.values(networkInterfaces()).some((addresses) => addresses.some(({ internal }) => !internal));
  if (exposed) throw new Error('Run "npm run test:crossplane", which gives Crossplane a network with only loopback.');
  const folder = await builtCrossplane(CROSSPLANE_RELEASE);
  for (const name of readdirSync(join(folder, "crds"))) {
    await cluster.installCrd(readDocuments(join(folder, "crds", name))[0].value);
  }
  await cluster.ok("POST", "/api/v1/namespaces", { metadata: { name: "crossplane-system" } });

  const [tls, certificates] = [makeCertificate(), tempFolder()];
  onTestFinished(tls.remove);
  const files = { "ca.crt": tls.caFile, "tls.crt": tls.certFile, "tls.key": tls.keyFile };
  for (const [name, file] of Object.entries(files)) copyFileSync(file, join(certificates, name));
  const revisions = "/apis/pkg.crossplane.io/v1/functionrevisions";
  await cluster.ok("POST", revisions, {
    ...{ apiVersion: "pkg.crossplane.io/v1", kind: "FunctionRevision" },
    metadata: {
      name: FUNCTION,
      labels: { "pkg.crossplane.io/package": FUNCTION },
      annotations: { "crossplane.io/paused": "true" },
    },
    spec: { desiredState: "Active", image: "example.com/config-map:v1", revision: 1 },
  });
  const status = { endpoint: await serveFunction(tls), capabilities: ["composition"] };
  await cluster.ok("PATCH", `${revisions}/${FUNCTION}/status`, { status });

  const start = ["core", "start", "--enable-webhooks=false", "--package-runtime=External", "--poll-interval=2s"];
  const folders = [`--xpkg-cache-dir=${tempFolder()}`, `--tls-client-certs-dir=${certificates}`];
  const crossplane = startDaemon(join(folder, "crossplane"), [...start, ...folders], {
    KUBECONFIG: cluster.kubeconfig,
  });
  onTestFinished(() => crossplane.stop());
  return crossplane;
}
