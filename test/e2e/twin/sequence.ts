import { isDeepStrictEqual } from "node:util";
import { object } from "../../core/widget.ts";
import { APPLY, type Cluster, resourcePath } from "../../support/cluster.ts";
import { spell, twinCrd, visible } from "./schemas.ts";
import { jsonPatch, mergePatch, overlay, project, type Random, randomSource, randomValue } from "./values.ts";

export const OPERATIONS = ["apply", "apply", "apply", "apply-status", "kubectl", "merge", "json", "update", "status"];

/** The same writes, to an object of the converted CRD and to its twin. */
export class Sequence {
  readonly history: string[] = [];
  /** Set at the first step after which the two differ. */
  divergence?: { ours: object; twin: object; before: object };
  private twin = {} as { spec?; status?; metadata? };
  private readonly random: Random;
  private readonly versions: string[];
  private readonly name: string;

  constructor(
    private readonly cluster: Cluster,
    private readonly crd,
    private readonly kept: boolean,
    seed: number,
  ) {
    this.random = randomSource(seed);
    this.versions = ["v1", "v2", seed % 2 ? "v1" : "v2"];
    this.name = `sequence-${seed}`;
  }

  private manifests(version: string, content) {
    const head = (crd, at) => ({
      apiVersion: `${crd.spec.group}/${at}`,
      kind: "Widget",
      metadata: { name: this.name },
    });
    return [
      { ...head(this.crd, version), ...spell(version, content) },
      { ...head(twinCrd, "v1"), ...content },
    ];
  }

  private paths(version: string, suffix = "") {
    return [resourcePath(this.crd, version, this.name) + suffix, resourcePath(twinCrd, "v1", this.name) + suffix];
  }

  /** Takes one random step. That of kubectl is only returned, as manifests, so that one process serves all sequences. */
  async step() {
    const operation = this.history.length === 0 ? "apply" : OPERATIONS[this.random(OPERATIONS.length)];
    // There is one last-applied annotation, and so one manager who applies on the client.
    const manager = operation === "kubectl" ? 2 : this.random(3);
    const version = this.versions[manager];
    const part = operation.endsWith("status") ? "status" : "spec";
    const schema = object(visible[version][part]);
    const value = randomValue(schema, this.random) ?? (part === "spec" ? { name: "v0" } : { phase: "v0" });
    const suffix = `${part === "status" ? "/status" : ""}?fieldManager=m${manager}`;
    const record = (content) => this.history.push(`m${manager} ${version} ${operation} ${JSON.stringify(content)}`);

    if (operation === "kubectl") {
      // kubectl replaces lists and deletes objects whole, which on the twin would take fields that this client never saw.
      const { items: _, shared, ...rest } = value;
      record({ ...rest, shared });
      return this.manifests(version, { spec: { ...rest, shared: shared ?? {} } });
    }
    if (operation.startsWith("apply")) {
      const [ours, twin] = this.manifests(version, { [part]: value });
      const [ourPath, twinPath] = this.paths(version, `${suffix}&force=true`);
      const answer = await this.cluster.request("PATCH", twinPath, twin, APPLY);
      // The API server refuses an apply that empties an object which an update has made, with or without a webhook.
      if (answer.status === 422 && answer.body.message.includes('Invalid value: "null"')) return [];
      if (answer.status >= 300) await this.cluster.ok("PATCH", twinPath, twin, APPLY);
      record(value);
      await this.cluster.ok("PATCH", ourPath, ours, APPLY).catch((error) => {
        throw new Error(`${error.message}\n${this.history.join("\n")}`);
      });
      return [];
    }
    const edited = { ...project(schema, this.twin[part]) };
    for (const key of Object.keys(schema.properties)) if (this.random(4) === 0) edited[key] = value[key];
    record(edited);
    const befores = [await this.cluster.ok("GET", this.paths(version)[0]), this.twin];
    // A client that sees a parent and sends none deletes it, with all that is hidden in it, unless `keep` names it.
    const deletes = !this.kept && befores[0][part]?.shared !== undefined && edited.shared === undefined;
    const whole = deletes ? { ...this.twin[part], shared: undefined } : this.twin[part];
    const contents = [spell(version, { [part]: edited })[part], overlay(schema, whole, edited) ?? {}];
    await Promise.all(
      this.paths(version, suffix).map((path, side) => {
        const [before, after] = [befores[side], { ...befores[side], [part]: contents[side] }];
        if (operation === "merge") return this.cluster.ok("PATCH", path, mergePatch(before, after));
        return operation === "json"
          ? this.cluster.ok("PATCH", path, jsonPatch(before, after))
          : this.cluster.ok("PUT", path, after);
      }),
    );
    return [];
  }

  /** Reads the object in both versions, and compares each with what that version can see of the twin. */
  async compare() {
    const before = this.twin;
    this.twin = await this.cluster.ok("GET", this.paths("v1")[1]);
    for (const version of ["v1", "v2"]) {
      const schema = object({ spec: object(visible[version].spec), status: object(visible[version].status) });
      const ours = await this.cluster.ok("GET", this.paths(version)[0]);
      const own = this.crd.spec.versions.find(({ name }) => name === version).schema.openAPIV3Schema;
      const [got, wanted] = [project(own, ours) ?? {}, spell(version, project(schema, this.twin) ?? {})];
      if (!isDeepStrictEqual(got, wanted))
        this.divergence ??= { ours: got, twin: wanted, before: { spec: before.spec, status: before.status } };
    }
  }
}
