import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { crdshift } from "./cli.ts";
import { startDaemon, untilUp } from "./daemon.ts";
import { type Certificate, makeCertificate } from "./tls.ts";

export interface ServeOptions {
  /** For the server, such as `PORT` to come back at the address of one that was stopped. */
  env?: NodeJS.ProcessEnv;
  /** By default a new one, which is removed with the server. */
  certificate?: Certificate;
}

export type WebhookProcess = Awaited<ReturnType<typeof serveBundle>>;

/** Runs `crdshift bundle` into a new folder, and gives the path of its `index.mjs`. */
export async function buildBundle(path: string, target: "node" | "lambda") {
  const folder = mkdtempSync(join(tmpdir(), "crdshift-bundle-"));
  const remove = () => rmSync(folder, { recursive: true, force: true });
  const { status, stderr } = await crdshift(["bundle", path, "--target", target, "--out", folder, "--skip-check"]);
  if (status !== 0) {
    remove();
    throw new Error(`Could not bundle ${path}:\n${stderr}`);
  }
  return { file: join(folder, "index.mjs"), remove };
}

/** Runs a Node bundle over TLS on loopback. `url` is the complete webhook URL. */
export async function serveBundle(file: string, { env = {}, certificate }: ServeOptions = {}) {
  const tls = certificate ?? makeCertificate();
  const settings = { HOST: "127.0.0.1", PORT: "0", CRDSHIFT_TLS_CERT: tls.certFile, CRDSHIFT_TLS_KEY: tls.keyFile };
  const daemon = startDaemon(process.execPath, [file], { ...settings, ...env });
  const stop = async (signal?: NodeJS.Signals) => {
    await daemon.stop(signal);
    if (!certificate) tls.remove();
  };
  try {
    const [line] = await untilUp("The webhook", daemon, () => daemon.output().match(/^.*"event":"listening".*\n/m));
    const port: number = JSON.parse(line).port;
    const url = `https://127.0.0.1:${port}/${env.CRDSHIFT_SECRET_PATH ? `${env.CRDSHIFT_SECRET_PATH}/` : ""}convert`;
    return { url, port, ca: tls.ca, caFile: tls.caFile, pid: daemon.pid, output: daemon.output, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Bundles a function for Node and runs it. */
export async function serveFunction(path: string, options?: ServeOptions): Promise<WebhookProcess> {
  const bundle = await buildBundle(path, "node");
  const server = await serveBundle(bundle.file, options).catch((error) => {
    bundle.remove();
    throw error;
  });
  return { ...server, stop: (signal) => server.stop(signal).finally(bundle.remove) };
}
