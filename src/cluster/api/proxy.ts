import http from "node:http";
import https from "node:https";
import { BlockList, isIP } from "node:net";

/** Whether an address lies in a range such as `10.0.0.0/8`. Like kubectl, it passes over a malformed range. */
function inRange(address: string, cidr: string): boolean {
  const [, network = "", bits] = /^(.+)\/(\d+)$/.exec(cidr) ?? [];
  const family = isIP(address);
  if (family === 0 || isIP(network) !== family || Number(bits) > (family === 4 ? 32 : 128)) return false;
  const type = family === 4 ? "ipv4" : "ipv6";
  const range = new BlockList();
  range.addSubnet(network, Number(bits), type);
  return range.check(address, type);
}

/** Whether one entry of `NO_PROXY` covers a server. `example.com` covers that host too, and `.example.com` only those below. */
function covers(entry: string, host: string, port: string): boolean {
  if (entry === "*" || entry === host || inRange(host, entry)) return true;
  const [, name, onlyPort = port] = /^\*?\[?([^\]]+?)\]?(?::(\d+))?$/.exec(entry) ?? [];
  if (!name || onlyPort !== port) return false;
  return name === host || (isIP(host) === 0 && host.endsWith(name.startsWith(".") ? name : `.${name}`));
}

/** The proxy that kubectl would take from the environment. `NO_PROXY` may hold hosts, domains, addresses and CIDRs. */
export function environmentProxy(server: string, env: NodeJS.ProcessEnv = process.env): string | undefined {
  const { hostname, port } = new URL(server);
  const host = hostname.replace(/^\[|\]$/g, "");
  const proxy = env.HTTPS_PROXY || env.https_proxy;
  if (!proxy || /^(localhost|127\.[\d.]+|::1)$/.test(host)) return undefined;
  const exempt = (env.NO_PROXY || env.no_proxy || "").toLowerCase().split(",");
  if (exempt.some((entry) => covers(entry.trim(), host, port || "443"))) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

/** An agent that keeps its connections to a server, through the given proxy or else that of the environment. */
export async function agentFor(server: string, proxyUrl?: string): Promise<http.Agent> {
  const secure = server.startsWith("https:");
  const proxy = proxyUrl || (secure && environmentProxy(server));
  const options = { keepAlive: true };
  if (!proxy) return new (secure ? https : http).Agent(options);
  if (proxy.startsWith("socks")) return new (await import("socks-proxy-agent")).SocksProxyAgent(proxy, options);
  const { HttpProxyAgent, HttpsProxyAgent } = await import("hpagent");
  return new (secure ? HttpsProxyAgent : HttpProxyAgent)({ ...options, proxy });
}
