import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import type { Crd } from "../core/crd/crd.ts";
import type { CrdManifest } from "../core/crd/manifest.ts";
import { stringifyJson } from "../core/json/text.ts";
import { lazy } from "../core/lazy.ts";
import type { CrdText } from "../files/crds.ts";
import { Cache, ownCodeHash } from "./cache.ts";
import { PACKAGE_ROOT } from "./package.ts";

/** Less text than this is parsed about as quickly as its key is worked out. */
const CHARACTERS_WORTH_CACHING = 50_000;

const manifests = new Cache("crds");

/** Our code that reads a CRD; package.json, which pins the YAML parser; and V8, in whose format an entry is. */
const readerVersion = lazy(() => [
  ownCodeHash(["core", "files", "function"]),
  readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8"),
  process.versions.v8,
]);

const sha256 = (text: string): string => createHash("sha256").update(text).digest("hex");

/** One file may hold the CRDs of hundreds of kinds, and is hashed once for all of them. */
const hashes = new WeakMap<CrdText, string>();

function hashOf(source: CrdText): string {
  if (!hashes.has(source)) hashes.set(source, sha256(source.text));
  return hashes.get(source) as string;
}

/**
 * What `find` gives, from the user's cache if an earlier command found it for the same generated module in the same
 * texts. `find` must depend on nothing else. What it throws is not remembered.
 */
export function cachedManifest(crd: Crd, sources: readonly CrdText[], find: () => CrdManifest): CrdManifest {
  if (sources.every(({ text }) => text.length < CHARACTERS_WORTH_CACHING)) return find();
  const key = sha256(stringifyJson([readerVersion(), crd, sources.map(hashOf)]));
  const entry = manifests.read(key);
  if (entry) return deserialize(entry);
  const manifest = find();
  // Unlike JSON text, V8's format tells a bigint from a large float.
  manifests.write(key, serialize(manifest));
  return manifest;
}
