import { DefinitionError } from "../core/errors.ts";
import { getOwn, isObject, type Json, type JsonObject } from "../core/json/value.ts";
import { parseDocuments } from "../files/read.ts";
import { askProcess } from "./process.ts";
import type { Hop } from "./types.ts";

const CONVERSIONS = "kubernetesCustomResourceConversion";
const TIMEOUT_SECONDS = 20;

/** What a hook prints for `--config`; undefined if that is nothing. */
export function askConfig(file: string, env: NodeJS.ProcessEnv): Json | undefined {
  const { stopped, failure, tail, stdout } = askProcess(file, env, {
    timeoutMs: TIMEOUT_SECONDS * 1000,
    maxOutputBytes: 1024 * 1024,
  });
  if (stopped === "time") throw new DefinitionError(`--config did not end within ${TIMEOUT_SECONDS} s.`);
  if (stopped === "output") throw new DefinitionError("--config printed too much output: the limit is 1 MiB.");
  if (failure) throw new DefinitionError(`--config ${failure}${tail ? `: ${tail}` : "."}`);
  try {
    return parseDocuments(stdout, "the output of --config")[0]?.value;
  } catch (fault) {
    throw new DefinitionError((fault as Error).message);
  }
}

function list(parent: Json, key: string, where: string): Json[] {
  const value = getOwn(parent, key) ?? [];
  if (Array.isArray(value)) return value;
  throw new DefinitionError(`${where}${key} must be a list.`);
}

function text(parent: Json, key: string, where: string): string {
  const value = getOwn(parent, key);
  if (typeof value === "string" && /^\P{Cc}+$/u.test(value)) return value;
  throw new DefinitionError(`${where}${key} is required, as a string.`);
}

function watchName(watch: Json): string {
  return String(getOwn(watch, "name") ?? "kubernetes");
}

function snapshotsOf(binding: Json, watches: readonly Json[], where: string): string[] {
  const group = getOwn(binding, "group");
  const grouped = watches.filter((watch) => group && getOwn(watch, "group") === group).map(watchName);
  const names = [...new Set([...list(binding, "includeSnapshotsFrom", where).map(String), ...grouped])];
  const filtered = watches.find((watch) => names.includes(watchName(watch)) && getOwn(watch, "jqFilter"));
  if (filtered) {
    throw new DefinitionError(
      `the binding ${JSON.stringify(watchName(filtered))} has a jqFilter, but a snapshot is a file and is not filtered. ` +
        "Remove the jqFilter, and apply it in the hook to .object in place of reading .filterResult.",
    );
  }
  return names;
}

function ignoredBindings(config: JsonObject, hops: readonly Hop[]): string[] {
  const snapshots = hops.flatMap((hop) => hop.snapshots);
  return Object.keys(config).flatMap((key) => {
    if (key === "configVersion" || key === CONVERSIONS) return [];
    if (key !== "kubernetes") return [key];
    const unused = list(config, key, "").filter((watch) => !snapshots.includes(watchName(watch)));
    return unused.map((watch) => `kubernetes binding ${JSON.stringify(watchName(watch))}`);
  });
}

/** The conversions that a configuration declares, and the names of all else in it. */
export function readConfig(hook: string, config: Json): { hops: Hop[]; ignored: string[] } {
  if (!isObject(config)) throw new DefinitionError(`--config must print a YAML or JSON object with ${CONVERSIONS}.`);
  const bindings = list(config, CONVERSIONS, "");
  if (bindings.length > 0 && config.configVersion !== "v1") throw new DefinitionError("configVersion must be v1.");
  const hops = bindings.flatMap((binding, index) => {
    const where = `${CONVERSIONS}[${index}].`;
    const shared = {
      hook,
      binding: text(binding, "name", where),
      crdName: text(binding, "crdName", where),
      snapshots: snapshotsOf(binding, list(config, "kubernetes", ""), where),
    };
    const conversions = list(binding, "conversions", where);
    if (conversions.length === 0)
      throw new DefinitionError(`${where}conversions must list a fromVersion and a toVersion.`);
    return conversions.map((conversion, at) => ({
      ...shared,
      fromVersion: text(conversion, "fromVersion", `${where}conversions[${at}].`),
      toVersion: text(conversion, "toVersion", `${where}conversions[${at}].`),
    }));
  });
  return { hops, ignored: ignoredBindings(config, hops) };
}
