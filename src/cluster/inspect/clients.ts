import { displayName, type KubeObject, versionOf } from "../../compare/kube-object.ts";
import { Tally } from "../../compare/tally.ts";
import { getAt } from "../../core/json/tree.ts";
import { memoized } from "../../core/lazy.ts";

const MAX_MANAGERS = 100;
const COMPOSER = "apiextensions.crossplane.io/composed";

/** A field manager in one version. */
export interface Client {
  readonly manager: string;
  objects: number;
  /** When it last changed an object. The API server does not record reads, or writes that change nothing. */
  lastWrite: string | null;
}

/** What the objects of a kind tell of those who use one of its versions. */
export class Traces {
  /** The objects that have a field manager in this version, with the managers' names as examples. */
  readonly managed = new Tally();
  /** What of Crossplane's names this version. */
  readonly crossplane = new Tally();
  readonly #clients = new Map<string, Client>();

  get clients(): Client[] {
    return [...this.#clients.values()].sort((a, b) => (b.lastWrite ?? "").localeCompare(a.lastWrite ?? ""));
  }

  /** Takes the managers that one object has in this version, each with the time of its entry. */
  addWrites(writes: readonly (readonly [manager: string, time: string | undefined])[]): void {
    this.managed.add(writes[0]?.[0] ?? "unknown");
    const counted = new Set<Client>();
    for (const [name, time] of writes) {
      const manager = this.#clients.has(name) || this.#clients.size < MAX_MANAGERS ? name : "(others)";
      const client = this.#clients.get(manager) ?? { manager, objects: 0, lastWrite: null };
      if (!counted.has(client)) client.objects++;
      if (time && time > (client.lastWrite ?? "")) client.lastWrite = time;
      counted.add(client);
      this.#clients.set(manager, client);
    }
  }
}

/** Collects who writes the objects of a kind, and in which versions. */
export class Clients {
  readonly versions = new Set<string>();
  /** Each Helm release, as `namespace/name`, with the versions in which the manager `helm` has written its objects. */
  readonly releases = new Map<string, Set<string>>();
  readonly of: (version: string) => Traces = memoized((version) => {
    this.versions.add(version);
    return new Traces();
  });

  add(object: KubeObject): void {
    const { managedFields = [], annotations = {} } = object.metadata;
    const shown = displayName(object.metadata);
    for (const version of new Set(managedFields.map(versionOf))) {
      const entries = managedFields.filter((entry) => versionOf(entry) === version);
      // Crossplane has a manager for each composite.
      const names = entries.map(({ manager = "unknown" }) => (manager.startsWith(COMPOSER) ? COMPOSER : manager));
      this.of(version).addWrites(entries.map(({ time }, index) => [names[index] as string, time]));
      if (names.includes(COMPOSER)) this.of(version).crossplane.add(`a Composition renders ${shown}`);
    }

    const [namespace, name] = ["namespace", "name"].map((part) => annotations[`meta.helm.sh/release-${part}`]);
    if (namespace && name) {
      const versions = this.releases.get(`${namespace}/${name}`) ?? new Set<string>();
      for (const entry of managedFields) if (entry.manager === "helm") versions.add(versionOf(entry));
      this.releases.set(`${namespace}/${name}`, versions);
    }
  }

  /** For the objects of an XRD. A conversion keeps these references in the object's own version, and an earlier one did not. */
  addReferences(object: KubeObject): void {
    for (const field of ["claimRef", "resourceRef"]) {
      const apiVersion = getAt(object, ["spec", field, "apiVersion"]);
      if (typeof apiVersion !== "string" || apiVersion === object.apiVersion) continue;
      this.of(versionOf({ apiVersion })).crossplane.add(`spec.${field} of ${displayName(object.metadata)}`);
    }
  }
}
