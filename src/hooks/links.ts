import { availableParallelism } from "node:os";
import { ConversionError, DefinitionError } from "../core/errors.ts";
import type { JsonObject } from "../core/json/value.ts";
import type { ConvertRequest, ExternalCall, ExternalLink } from "../core/rules/links.ts";
import { hookEnvironment } from "./process.ts";
import { hookFailure } from "./response.ts";
import { runHook } from "./run.ts";
import { Slots } from "./slots.ts";
import type { HookFolder, HookHop, HookOptions, HookRoute } from "./types.ts";

const DEFAULT_TIMEOUT_MS = 25_000;
/** The part of the caller's time that hooks may use: the failure must still reach it. */
const SHARE_OF_CALLERS_TIME = 5 / 6;
const MAX_WAITING = 64;
const MAX_WAIT_MS = 3000;

// Both are shared by all hooks of this process: a review has one deadline, and hooks compete for the same processors.
const reviewStarts = new WeakMap<ConvertRequest, number>();
let processSlots: Slots | undefined;

/** The apiVersion that a hook means by `v1` or `group/v1`. */
export function apiVersionOf(version: string, group: string): string {
  return version.includes("/") ? version : `${group}/${version}`;
}

/** A limit that an option or else an environment variable sets. */
function limitFrom(variable: string, fallback: number, option?: number): number {
  const value = option ?? Number(process.env[variable] || fallback);
  if (Number.isInteger(value) && value > 0 && value < 2 ** 31) return value;
  throw new DefinitionError(
    `${option === undefined ? variable : "A limit of hooks()"} must be a whole number above 0.`,
  );
}

/** One link for each route. */
export function hookLinks(
  group: string,
  routes: readonly HookRoute[],
  folder: HookFolder,
  options: HookOptions,
): ExternalLink[] {
  const timeoutMs = limitFrom("CRDSHIFT_HOOK_TIMEOUT_MS", DEFAULT_TIMEOUT_MS, options.timeoutMs);
  const concurrency = limitFrom("CRDSHIFT_HOOK_CONCURRENCY", Math.min(Math.max(availableParallelism(), 4), 16));
  processSlots ??= new Slots(concurrency, MAX_WAITING);
  const slots = processSlots;
  const env = hookEnvironment(folder, options);

  async function runHop(hop: HookHop, objects: readonly JsonObject[], call: ExternalCall): Promise<JsonObject[]> {
    const { request } = call;
    const underWay = reviewStarts.has(request);
    const start = reviewStarts.get(request) ?? performance.now();
    reviewStarts.set(request, start);
    const allowed = Math.min(timeoutMs, (request.timeoutMs ?? Number.POSITIVE_INFINITY) * SHARE_OF_CALLERS_TIME);
    const left = (): number => start + allowed - performance.now();
    if (left() <= 0)
      throw hookFailure(hop, objects, "timed out: earlier runs used up the deadline that a review's hooks share");
    if (!(await slots.acquire(underWay ? left() : Math.min(left() / 2, MAX_WAIT_MS), underWay))) {
      throw new ConversionError("too many hooks are running. Try again, or raise CRDSHIFT_HOOK_CONCURRENCY", {
        retryAfter: 1,
      });
    }
    try {
      const apiVersion = apiVersionOf(hop.toVersion, group);
      return await runHook({ folder, hop, env, objects, call, apiVersion, timeoutMs: Math.max(left(), 1) });
    } finally {
      slots.release();
    }
  }

  return routes.map(({ from, to, hops }) => ({
    crdshift: "external-link",
    from,
    to,
    name: [...new Set(hops.map(({ hook }) => hook))].join(", "),
    async run(objects, call): Promise<JsonObject[]> {
      let current = [...objects];
      for (const hop of hops) current = await runHop(hop, current, call);
      return current;
    },
  }));
}
