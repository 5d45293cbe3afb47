import { createPrivateKey, X509Certificate } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { ServerOptions } from "node:http";
import { createServer, type Server } from "node:https";
import type { Log } from "../../log.ts";

/** The paths of a PEM certificate, with any intermediates after it, and of its key. */
export interface TlsFiles {
  readonly certFile: string;
  readonly keyFile: string;
}

const POLL_MS = 1000;

async function readPem<Parsed>(what: string, file: string, parse: (pem: string) => Parsed): Promise<[string, Parsed]> {
  const pem = await readFile(file, "utf8").catch((error: NodeJS.ErrnoException) => {
    // Whoever gave the PEM text itself for a path must not find their key in a log.
    if (file.includes("-----BEGIN")) throw new Error(`The TLS ${what} must be given as the path of a file.`);
    throw new Error(`The TLS ${what} ${file} cannot be read (${error.code}).`);
  });
  try {
    return [pem, parse(pem)];
  } catch {
    throw new Error(`${file} holds no ${what} in PEM form without a passphrase.`);
  }
}

async function readPair({ certFile, keyFile }: TlsFiles): Promise<{ cert: string; key: string; expires: string }> {
  const [cert, leaf] = await readPem("certificate", certFile, (pem) => new X509Certificate(pem));
  const [key, privateKey] = await readPem("key", keyFile, createPrivateKey);
  if (!leaf.checkPrivateKey(privateKey)) throw new Error(`${keyFile} is not the key of the certificate ${certFile}.`);
  return { cert, key, expires: leaf.validTo };
}

/**
 * An HTTPS server that takes up a renewed certificate while it listens. It polls, since Kubernetes renews a mounted
 * secret by exchanging a link, which a watch on the file misses. A pair that is half written leaves the old one in use.
 */
export async function createTlsServer(files: TlsFiles, options: ServerOptions, log: Log): Promise<Server> {
  let { cert, key } = await readPair(files);
  const server = createServer({ ...options, cert, key, handshakeTimeout: options.headersTimeout });
  let complaint: string | undefined;

  async function reload(): Promise<void> {
    try {
      const texts = await Promise.all(
        [files.certFile, files.keyFile].map((file) => readFile(file, "utf8").catch(String)),
      );
      if (texts[0] === cert && texts[1] === key) return;
      const { expires, ...pair } = await readPair(files);
      server.setSecureContext(pair);
      ({ cert, key } = pair);
      complaint = undefined;
      log({ level: "info", event: "certificate-reloaded", message: `The new certificate expires on ${expires}.` });
    } catch (error) {
      const message = `${(error as Error).message} The earlier certificate stays in use.`;
      if (message !== complaint) log({ level: "warn", event: "certificate-kept", message });
      complaint = message;
    }
  }

  return server.once("listening", () => {
    const timer = setInterval(reload, POLL_MS).unref();
    server.once("close", () => clearInterval(timer));
  });
}
