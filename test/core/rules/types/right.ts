// Compiled, never run: all of this is correct, and needs no `any` and no cast.
import {
  type Codec,
  codec,
  coerce,
  consume,
  conversion,
  copy,
  custom,
  type Draft,
  defineCrd,
  discard,
  durationToSeconds,
  enumMap,
  exclusive,
  fill,
  fold,
  hide,
  invert,
  keep,
  type Link,
  link,
  listKey,
  mapToList,
  move,
  negate,
  normalize,
  quantity,
  type Rule,
  type Source,
  scale,
  singleton,
  split,
  under,
  union,
  yamlText,
} from "crdshift";
import * as z from "zod";
import { type New, type Old, shop, type Versions } from "./shop.ts";

declare const text: string;
declare const json: string | number | { [key: string]: string };
declare const flag: boolean;

conversion(shop, [
  link("v1", "example.com/v2", [
    move("spec.timeout", "spec.timeoutSeconds", normalize(durationToSeconds())),
    move("spec.memory", "spec.memory", quantity("Mi")),
    move("spec.memory", "spec.memory", flag ? coerce() : scale(2)),
    move("spec.args", "spec.args", mapToList({ key: "name", value: "value" })),
    move("spec.args.*", "spec.args[].value"),
    move("spec.args.one", 'spec.args[name="a.b]"].value'),
    move('spec["x.y"]', "spec.args[name=xy].value"),
    move("spec.tags", "spec.mode", invert(split(","))),
    move("spec.timeout", "spec.source.git", split(":", ["url"])),
    move("spec.steps", "spec.source", singleton()),
    move("spec.timeout", "spec.source", yamlText()),
    move("spec.free.anything[].at.*.all", 'metadata.labels["example.com/tier"]'),
    move("spec.open.unknown.field", "spec.mode", undefined),
    move("spec.enabled", "spec.mode", enumMap({ true: "Fast" })),
    move("spec.timeout", "spec.memory", z.codec(z.string(), z.int(), { decode: Number, encode: String })),
    move("spec.timeout", "spec.memory", codec({ up: (value) => value.length, down: (count) => "x".repeat(count) })),
    move("spec.timeout", "spec.memory", codec({ up: (_old) => undefined, down: (_new) => undefined })),
    copy("spec.sidecars[].name", "spec.sidecars[].container"),
    fold("spec.enabled", "spec.mode", { prefer: "new", codec: enumMap({ true: "Fast" }) }),
    fold("spec.source.git", "spec.source.git", {
      prefer: "old",
      when: (git) => git.url?.startsWith("https:"),
      set: { "spec.source.type": "Git", 'metadata.labels["a"]': "b" },
    }),
    move("spec.steps[].on", "spec.tasks[].off", negate()),
    fill("v2", "spec.mode", "Fast"),
    fill("v2", "spec.mode", text),
    fill("v2", "spec.mode", json),
    fill("v2", "spec.memory", 2n ** 62n),
    fill("example.com/v2", "spec.source", {}),
    fill("v2", "spec.source", { git: { url: "u" } }),
    fill("v2", "spec.tasks", [{ name: "a" }]),
    fill("v2", "spec.tags", []),
    fill("v1", "spec.sidecars", null),
    fill("v2", "spec.mode", (source) => source.metadata?.name),
    fill("v2", "spec.tags", (source) => source.spec?.tags),
    fill("v2", "spec.source.git", (source) => source.spec?.steps?.[0]),
    under("spec.tasks[]", [fill("v2", "off", false)]),
    fill("v2", "spec.mode", (): unknown => text),
    discard("v1", "spec.steps[name=secret]"),
    consume("v1", 'spec.args["say \\"hi\\""]'),
    keep("v2", "spec.source"),
    listKey("v1", "spec.steps", ["name", "ref.key"]),
    exclusive("v2", "spec.source", ["git", "oci"]),
    union("v2", "spec.source", "type", { Git: "git", Oci: "oci" }),
    hide("v2", "spec.tasks", (task) => task.container?.startsWith("x")),
    hide("v2", "spec.tasks[]", (task) => task.off),
    hide("v2", "spec.mode", (mode) => mode === "Slow"),
    under("spec", [
      under(
        [["steps[]", "tasks[]"], "sidecars[]"],
        [
          move("name", "container"),
          fill("v2", "container", (source) => source.metadata.name),
          custom({
            up(source, draft) {
              draft.off = !source.on;
            },
            down(source, draft) {
              draft.on = !source.off;
            },
          }),
        ],
      ),
      under([["steps", "tasks"]], [move("[].image", "[].container"), listKey("v2", "", ["name"])]),
      under([["timeout", "mode"]], [fill("v2", "", "Fast")]),
    ]),
    custom({
      up(source, draft) {
        draft.spec = { tags: source.spec?.tags, sidecars: source.spec?.sidecars ?? [] };
        draft.spec.tasks = source.spec?.steps?.filter(({ on }) => on);
        draft.spec.tags?.push(...(source.spec?.tags?.toSorted() ?? []));
      },
    }),
  ]),
]);

// Helpers, and all that the compiler cannot know.
const rename = <Name extends string>(name: Name) => move(name, `${name}s`);
const generic = (): Rule[] => [move("spec.a", "spec.b"), fill("v2", "spec.b", 1)];
const inItems: Rule[] = [move("name", "container")];
const plainLink = () => link("v2", "v3", [move("spec.mode", "spec.mode")]);
const codeLink = link("v2", "v3", [
  custom({ up: (source, draft) => draft.spec.l.push(source.spec.x) }),
  under("spec", [custom({ up: (source, draft) => draft.l.push(source.x) }), fill("v3", "mode", "Fast")]),
]);
const declaredLink = (from: string, to: string): Link => link(from, to);
const untypedLink: Link = link("v2", "v3");
const typedLink = link<Versions, "v1", "v2">("v1", "v2", [move("spec.timeout", "spec.mode")]);
const codecs = new Map([
  ["timeout", durationToSeconds()],
  ["steps", singleton()],
]);
const withCodec = (given?: Codec) => move("spec.timeout", "spec.mode", given);
const seconds: number | undefined = durationToSeconds().up("90m");
const fields: string[] = [text];
const prefixes: (string | [string, string])[] = [text, [text, text]];
const sample: Source<Old> = { spec: { tags: ["a"] } };
const up = (source: Source<Old>, draft: Draft<New>): void => void Object.assign(draft, source, sample);

conversion(shop, [
  plainLink(),
  codeLink,
  [declaredLink("v1", "v2"), untypedLink, typedLink],
  ...(["v2", "v3"] as const).map((version) => link("v1", version, [fill(version, "spec.mode", "Fast")])),
  link("v1", "v2", [
    rename("spec.tag"),
    ...generic(),
    under("spec.sidecars[]", inItems),
    withCodec(),
    withCodec({ up: String, down: Number }),
    fill("v2", "spec.memory", seconds ?? 0),
    move(text, `spec.${text}`, codecs.get("steps")),
    discard(text, "spec.timeout"),
    listKey("v1", "spec.steps", fields),
    exclusive("v1", "spec", fields),
    under(prefixes, [move("a", "b"), custom({ up: (source, draft) => draft.list.push(source.anything) })]),
    under(fields, [move("a", "b")]),
    ...["a", "b"].map((name) => move(`spec.args.${name}`, `spec.args[name=${name}].value`)),
    ...(
      [
        ["v1", "spec.timeout"],
        ["v2", "spec.mode"],
      ] as const
    ).map(([version, path]) => discard(version, path)),
    ...(flag ? [move("spec.timeout", "spec.mode")] : []),
    custom({ up }),
  ]),
]);

conversion(JSON.parse("{}") as object, [
  link("a", "example.com/b", [move("any", "thing"), fill("b", "x", 1), under("y", [listKey("a", "z", ["k"])])]),
  link("b", "c", [
    under("y", [custom({ up: (source, draft) => draft.l.push(source.x) }), hide("b", "z", (z) => z.a.b)]),
  ]),
]);

// An internal version is untyped, and the CRD's own stay typed beside it.
conversion(shop, [link("v1", "hub", [move("spec.timeout", "spec.any"), fill("hub", "spec.any", 1)])], {
  internal: { hub: z.object({ spec: z.object({ any: z.string() }) }) },
}).convert({}, "v2").spec?.mode;

// The members of a zod union are fields of one object.
const pet = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("cat"), lives: z.int() }),
  z.object({ kind: z.literal("dog"), tricks: z.array(z.string()) }),
]);
const schema = z.object({ spec: z.object({ pet, notes: z.record(z.string(), z.string()).optional() }) });
conversion(defineCrd({ group: "example.com", kind: "Home", plural: "homes", versions: { v1: schema, v2: schema } }), [
  link("v1", "v2", [
    move("spec.pet.tricks[]", "spec.notes.*"),
    under("spec.pet", [
      move("lives", "lives"),
      custom({ up: (source, draft) => draft.tricks?.push(`${source.lives}`) }),
    ]),
  ]),
]);
