import { differences } from "../../../src/core/json/diff.ts";
import { object } from "../../core/widget.ts";
import { APPLY, type Cluster, resourcePath } from "../../support/cluster.ts";
import { spell, twinCrd, VERSIONS, visible } from "./index.ts";
import { jsonPatch, mergePatch, overlay, project, type Random, randomSource, randomValue } from "./values.ts";

export const OPERATIONS = [
  "apply",
  "apply",
  "apply",
  "apply-status",
  "kubectl",
  "kubectl",
  "merge",
  "json",
  "update",
  "replace",
  "status",
];

/** The same writes, to an object of the converted CRD and to its twin. */
export class Sequence {
  readonly history: string[] = [];
  /** Set at the first step after which the two differ. */
  divergence?: string;
  /** How many writes admission has refused as ambiguous. The twin does not get those. */
  refused = 0;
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
    this.versions = [...VERSIONS];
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

  private async write(send: (side: number) => Promise<unknown>) {
    try {
      await send(0);
    } catch (error) {
      if (!error.message.includes("may or may not be meant")) this.divergence = error.message;
      this.history.push("refused");
      this.refused++;
      return;
    }
    await send(1);
  }

  /** Takes one random step. That of kubectl is only returned, as manifests, so that one process serves all sequences. */
  async step() {
    const operation = this.history.length === 0 ? "apply" : OPERATIONS[this.random(OPERATIONS.length)];
    // There is one last-applied annotation, and so one manager who applies on the client.
    const manager = operation === "kubectl" ? 2 : this.random(3);
    const part = operation.endsWith("status") ? "status" : "spec";
    // A manager of spec moves its manifest to another version now and then.
    if (part === "spec" && this.random(3) === 0) this.versions[manager] = VERSIONS[this.random(3)];
    const version = (part === "spec" ? this.versions : VERSIONS)[manager];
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
      const answer = await this.cluster.request("PATCH", `${twinPath}&dryRun=All`, twin, APPLY);
      // The API server refuses an apply that empties an object which an update has made, with or without a webhook.
      if (answer.status === 422 && answer.body.message.includes('Invalid value: "null"')) return [];
      record(value);
      await this.write((side) => this.cluster.ok("PATCH", [ourPath, twinPath][side], [ours, twin][side], APPLY));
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
    await this.write((side) => {
      const path = this.paths(version, suffix)[side];
      const [before, after] = [befores[side], { ...befores[side], [part]: contents[side] }];
      if (operation === "merge") return this.cluster.ok("PATCH", path, mergePatch(before, after));
      if (operation === "json") return this.cluster.ok("PATCH", path, jsonPatch(before, after));
      if (operation === "update") return this.cluster.ok("PUT", path, after);
      // A manifest, or the status of a client that builds its object anew, has no annotations, managers or uid.
      const { apiVersion, kind, metadata } = before;
      const bare = { apiVersion, kind, metadata: { name: this.name, resourceVersion: metadata.resourceVersion } };
      return this.cluster.ok("PUT", path, { ...bare, [part]: contents[side] });
    });
    return [];
  }

  /** Reads the object in every version, and compares each with what that version can see of the twin. */
  async compare() {
    this.twin = await this.cluster.ok("GET", this.paths("v1")[1]);
    for (const version of VERSIONS) {
      const schema = object({ spec: object(visible[version].spec), status: object(visible[version].status) });
      const ours = await this.cluster.ok("GET", this.paths(version)[0]);
      const own = this.crd.spec.versions.find(({ name }) => name === version).schema.openAPIV3Schema;
      const [got, wanted] = [project(own, ours) ?? {}, spell(version, project(schema, this.twin) ?? {})];
      const found = differences(wanted, got, "byIndex").map(({ place, before, after }) => ({
        place,
        twin: before,
        ours: after,
      }));
      if (found.length > 0) this.divergence ??= `${this.name} differs in ${version}: ${JSON.stringify(found)}`;
    }
  }
}
