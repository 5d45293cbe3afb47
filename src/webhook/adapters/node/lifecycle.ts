import type { Server } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import type { HttpBindings } from "@hono/node-server";
import type { MiddlewareHandler } from "hono";

const REMEDIES: Readonly<Record<string, string>> = {
  EADDRINUSE: "the port is in use. Choose another, or 0 for a free one",
  EACCES: "this user may not open that port. Choose one above 1023",
  EADDRNOTAVAIL: "this machine has no such address",
  ENOTFOUND: "that host name is unknown",
};

/** Resolves to the port that the server got. */
export function listen(server: Server, host: string, port: number): Promise<number> {
  return new Promise((resolve, reject) => {
    const fail = ({ code = "", message }: NodeJS.ErrnoException): void =>
      reject(new Error(`Cannot listen on ${host}, port ${port}: ${REMEDIES[code] ?? message}.`));
    // The handler stays, since a later error, such as a lack of file descriptors for one client, must not end the process.
    server.on("error", fail).listen({ host, port, backlog: 4096 }, () => {
      resolve((server.address() as AddressInfo).port);
    });
  });
}

/** Decides, for each answer, whether its connection stays open. */
export function keepOrClose(draining: () => boolean): MiddlewareHandler<{ Bindings: HttpBindings }> {
  return async ({ env: { incoming, outgoing } }, next) => {
    await next();
    if (incoming.method === "POST" && !incoming.readableEnded) {
      // Closing on unread input could destroy a refusal on its way, so the rest of the body is read and thrown away.
      incoming.removeAllListeners("data").resume();
      outgoing.shouldKeepAlive = true;
    } else if (draining()) {
      // The caller's next request then goes to another replica.
      outgoing.shouldKeepAlive = false;
    }
  };
}

/**
 * Call this before the server listens. The function that it returns stops accepting connections, and resolves when
 * the requests in flight are answered or the time is up.
 */
export function drainer(server: Server, timeoutMs: number): () => Promise<void> {
  const sockets = new Set<Socket>();
  const track = (socket: Socket): void => void sockets.add(socket.once("close", () => sockets.delete(socket)));
  server.on("connection", track).on("secureConnection", track);

  function closeIdle(): void {
    // An answer that began before the drain promised to keep its connection, which falls idle only later.
    server.closeIdleConnections();
    // Go's client opens spare connections, which Node does not count as idle until they have carried a request.
    for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
  }

  return async () => {
    const sweep = setInterval(closeIdle, 250);
    const deadline = setTimeout(() => {
      for (const socket of sockets) socket.destroy();
    }, timeoutMs);
    await new Promise((resolve) => server.close(resolve));
    clearInterval(sweep);
    clearTimeout(deadline);
  };
}

const SIGNALS = ["SIGTERM", "SIGINT"] as const;
const stoppers = new Set<(signal: NodeJS.Signals) => Promise<void>>();

async function stopAll(signal: NodeJS.Signals): Promise<void> {
  await Promise.all([...stoppers].map((stop) => stop(signal)));
  // A program that handles the signal too decides for itself when it ends.
  if (process.listeners(signal).every((listener) => listener === stopAll)) process.exit();
}

/** Runs `stop` on SIGTERM or SIGINT, and ends the process once every server has stopped. Returns a function to undo this. */
export function stopOnSignal(stop: (signal: NodeJS.Signals) => Promise<void>): () => void {
  if (stoppers.size === 0) {
    process.on("SIGTERM", stopAll);
    // A second Ctrl-C ends the process at once.
    process.once("SIGINT", stopAll);
  }
  stoppers.add(stop);
  return () => {
    stoppers.delete(stop);
    if (stoppers.size === 0) for (const signal of SIGNALS) process.off(signal, stopAll);
  };
}
