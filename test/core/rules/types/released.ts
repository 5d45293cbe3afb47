// Compiled, never run: forms that compiled before paths had types, and so must go on compiling.
import {
  type Codec,
  type Conversion,
  codec,
  conversion,
  custom,
  defineCrd,
  discard,
  durationToSeconds,
  fill,
  keep,
  link,
  listKey,
  move,
  type Rule,
  under,
} from "crdshift";
import * as z from "zod";
import { type New, type Old, shop, type Versions } from "./shop.ts";

const seconds: Codec = durationToSeconds();
const rename = <From extends string, To extends string>(from: From, to: To) => move(from, to, seconds);
const secrets: Rule[] = ["spec.enabled"].map((path) => discard("v1", path));

export const helpers = conversion(shop, [
  link("v1", "v2", [
    rename("spec.timeout", "spec.timeoutSeconds"),
    ...secrets,
    ...["steps", "sidecars"].map((list) => listKey("v1", `spec.${list}`, ["name"])),
    ...(["steps", "sidecars"] as const).map((list) => listKey("v1", `spec.${list}`, ["name"])),
    under("spec.free", [discard("v1", "any.depth")]),
    keep("v1", "spec.open.unknown"),
    move('metadata.labels["example.com/mode"]', "spec.mode"),
    move(
      "spec.enabled",
      "spec.mode",
      codec<boolean, string>({ up: (on) => (on ? "Fast" : "Slow"), down: (mode) => mode === "Fast" }),
    ),
    fill<Old, New>("v2", "spec.mode", (source) => (source.spec ? "Fast" : undefined)),
    custom<Old, New>({ up: (_source, _draft) => {} }),
  ]),
  link<Versions, "v2", "v3">("v2", "v3", [move("spec.tags", "spec.tags")]),
]);

export function withGenericPath<Path extends string>(path: Path): Conversion<Versions> {
  return conversion(shop, [link("v1", "v2", [discard("v1", path), move(path, path)]), link("v2", "v3")]);
}

const open = defineCrd({
  group: "example.com",
  kind: "Open",
  plural: "opens",
  scope: "Namespaced",
  versions: {
    v1: {
      storage: true,
      schema: z.object({
        spec: z.object({ config: z.looseObject({ a: z.string() }) }),
      }),
    },
    v2: z.object({ spec: z.object({ b: z.string() }) }),
  },
});
export const intoOpenObject = conversion(open, [link("v1", "v2", [move("spec.config.b", "spec.b")])]);
