import { DefinitionError } from "../core/errors.ts";
import { hash } from "../core/json/hash.ts";
import { getOwn, isObject, type Json, type JsonObject } from "../core/json/value.ts";
import { parseDocuments } from "../files/read.ts";
import { askProcess } from "./process.ts";
import type { HookHop, HookSnapshot } from "./types.ts";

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

function snapshotsOf(binding: Json, watches: readonly Json[], where: string): HookSnapshot[] {
  const group = getOwn(binding, "group");
  const grouped = watches.filter((watch) => group && getOwn(watch, "group") === group).map(watchName);
  return [...new Set([...list(binding, "includeSnapshotsFrom", where).map(String), ...grouped])].map((name) => {
    const watch = watches.find((each) => watchName(each) === name);
    const jqFilter = String(getOwn(watch, "jqFilter") ?? "");
    if (jqFilter === "") return { name, id: name };
    const onlyResults = getOwn(watch, "keepFullObjectsInMemory") === false;
    return { name, jqFilter, onlyResults, id: `${name}.${hash([jqFilter, onlyResults], 12)}` };
  });
}

function ignoredBindings(config: JsonObject, hops: readonly HookHop[]): string[] {
  const snapshots = hops.flatMap((hop) => hop.snapshots.map(({ name }) => name));
  return Object.keys(config).flatMap((key) => {
    if (key === "configVersion" || key === CONVERSIONS) return [];
    if (key !== "kubernetes") return [key];
    const unused = list(config, key, "").filter((watch) => !snapshots.includes(watchName(watch)));
    return unused.map((watch) => `kubernetes binding ${JSON.stringify(watchName(watch))}`);
  });
}

/** The conversions that a configuration declares, and the names of all else in it. */
export function readConfig(hook: string, config: Json): { hops: HookHop[]; ignored: string[] } {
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
