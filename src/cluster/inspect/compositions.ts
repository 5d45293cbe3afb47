import { displayName, type KubeObject, versionOf } from "../../compare/kube-object.ts";
import { counted, indented, Tally } from "../../compare/tally.ts";
import { type CrdManifest, storageVersion } from "../../core/crd/manifest.ts";
import { XRD_GROUP } from "../../core/crd/xrd.ts";
import { getAt } from "../../core/json/tree.ts";
import { getOwn } from "../../core/json/value.ts";
import type { KubeClient } from "../api/client.ts";
import type { Definition } from "../api/crds.ts";
import { Unexamined } from "../api/discovery.ts";
import type { Clients } from "./clients.ts";
import { type Finding, finding } from "./finding.ts";

// A Composition is for one version, which cannot be changed, and Crossplane uses it only while that version is the
// referenceable one. A composite that names any other stops, stays Ready, and leaks its resources if it is deleted.

/** Collects the Compositions, and the pinned revisions, that the composites of a kind name. */
export class Compositions {
  readonly #users = new Map<string, Tally>();

  add({ spec, metadata }: KubeObject): void {
    const own = getOwn(spec, "crossplane") ?? spec;
    const revision =
      getOwn(own, "compositionUpdatePolicy") === "Manual" && getAt(own, ["compositionRevisionRef", "name"]);
    const name = revision || getAt(own, ["compositionRef", "name"]);
    if (typeof name !== "string") return;
    const path = `${revision ? "compositionrevisions" : "compositions"}/${encodeURIComponent(name)}`;
    this.#users.set(path, this.#users.get(path) ?? new Tally());
    this.#users.get(path)?.add(displayName(metadata));
  }

  /** It also tells `clients` of each version that a stranded composite needs. */
  async findings(
    client: KubeClient,
    crd: Definition,
    next: CrdManifest | undefined,
    clients: Clients,
  ): Promise<Finding[]> {
    const wanted = storageVersion(next ?? crd);
    const moves = wanted !== storageVersion(crd);
    const severity = moves || !next ? "error" : "warning";
    const [stranded, unexamined] = [[] as string[], new Unexamined()];
    for (const [path, { count, examples }] of this.#users) {
      const composition = await unexamined.unless(path, () => client.find(`/apis/${XRD_GROUP}/v1/${path}`));
      const apiVersion = getAt(composition, ["spec", "compositeTypeRef", "apiVersion"]);
      if (typeof apiVersion !== "string" || versionOf({ apiVersion }) === wanted) continue;
      const version = versionOf({ apiVersion });
      stranded.push(
        `${path}, for ${version}: ${counted(count, "composite")}, such as ${examples.slice(0, 3).join(", ")}`,
      );
      clients.of(version).crossplane.add(`${path}, which composites name`);
    }
    const unread = [...unexamined.forbidden, ...unexamined.failed];
    const effect = moves
      ? `With ${wanted} referenceable, these composites would stop`
      : "These composites have stopped";
    const remedy =
      `Recreate each Composition under its name for ${wanted} ("kubectl replace --force"), or point its composites at one for ${wanted}. ` +
      `Unpin those that name a revision. ${moves ? "They pause until you run this again, so delete none meanwhile." : ""}`;
    return [
      stranded.length > 0 &&
        finding(
          "compositions",
          severity,
          `${effect}, since they name a Composition of another version:${indented(stranded)}`,
          remedy.trim(),
        ),
      unread.length > 0 &&
        finding(
          "unexamined",
          moves ? "error" : "note",
          `These were not examined:${indented(unread)}`,
          'Allow "get" on compositions and compositionrevisions.',
        ),
    ].filter((found) => found !== false);
  }
}
