// The floor as a server.
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { serve } from "@hono/node-server";
import { app } from "./floor-app.ts";

const { CRDSHIFT_TLS_CERT: cert, CRDSHIFT_TLS_KEY: key } = process.env;
const keepAlive = { keepAliveTimeout: 120_000 };
const transport =
  cert && key
    ? { createServer, serverOptions: { ...keepAlive, cert: readFileSync(cert), key: readFileSync(key) } }
    : { serverOptions: keepAlive };
serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0, ...transport }, ({ port }) => {
  console.log(JSON.stringify({ event: "listening", port }));
});
