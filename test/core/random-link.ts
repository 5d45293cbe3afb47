import {
  coerce,
  consume,
  copy,
  custom,
  derive,
  durationToSeconds,
  enumMap,
  exclusive,
  fill,
  fold,
  hide,
  invert,
  keep,
  listKey,
  mapToList,
  move,
  negate,
  normalize,
  quantity,
  scale,
  singleton,
  split,
  under,
  union,
} from "crdshift";
import { randomSource } from "../e2e/twin/values.ts";
import { anything, boolean, integer, list, listMap, map, object, string, widgetCrd } from "./widget.ts";

const number = { type: "number" };
const intOrString = { "x-kubernetes-int-or-string": true };

const opposite = (read, written) => (source, draft) => {
  if (typeof source[read] === "boolean") draft[written] = !source[read];
};

/** Two random schemas, `a` and `b`, and the rules between them: every kind of change, nested in every other. */
export function randomLink(seed: number) {
  const random = randomSource(seed);
  const pick = (choices) => choices[random(choices.length)];
  const rules = [];
  let count = 0;
  const leaf = () =>
    pick([
      string,
      string,
      integer,
      boolean,
      anything,
      list(string),
      map(string),
      { ...string, nullable: true },
      { ...string, default: "d" },
      number,
    ]);

  const scalars = [string, integer, number, boolean, intOrString];
  const sometimesNormalized = (codec) => (random(3) === 0 ? normalize(codec) : codec);

  function fields(left: string, right: string, depth: number) {
    const [a, b] = [{}, {}];
    for (let remaining = 1 + random(4); remaining > 0; remaining--) {
      const name = `f${count++}`;
      const renamed = random(3) === 0 ? `g${count}` : name;
      const [from, to] = [`${left}.${name}`, `${right}.${renamed}`];
      const both = (one, other, codec?) => {
        [a[name], b[renamed]] = [one, other];
        if (codec || renamed !== name) rules.push(move(from, to, codec));
      };
      const inner = (x: string, y: string) => fields(from + x, to + y, depth + 1);
      const scalarChanges = [
        () => Object.assign(a, { [name]: leaf() }),
        () => Object.assign(b, { [name]: leaf() }),
        () => both(leaf(), leaf()),
        () => both(string, string),
        () => both(boolean, boolean, negate()),
        () => {
          // A field of one version is derived from whatever the other holds, hidden fields too.
          const [version, side, path] = pick([
            ["a", a, left],
            ["b", b, right],
          ]);
          side[name] = pick([boolean, object({ ok: boolean }), object({ ok: boolean, h: string })]);
          const field = `${path}.${name}${side[name] === boolean ? "" : ".ok"}`;
          rules.push(derive(version, field, ({ spec }) => [true, false][Object.keys(spec ?? {}).length % 3]));
        },
        () => {
          both(string, string);
          a[`old${name}`] = string;
          const up = (source, draft) => {
            if (typeof source[`old${name}`] === "string") draft[renamed] ??= source[`old${name}`];
          };
          rules.push(consume("a", `${left}.old${name}`), under([[left, right]], [custom({ up })]));
        },
        () => both(string, integer, durationToSeconds()),
        () => both(list(string), string, invert(split(" "))),
        () =>
          both(
            { ...string, enum: ["x", "y", "z"] },
            { ...string, enum: ["X", "Y"], default: "X" },
            enumMap({ x: "X", y: "Y" }),
          ),
        () =>
          both(
            map(string),
            list(object({ k: string, v: string, [`only${count}`]: string })),
            mapToList({ key: "k", value: "v" }),
          ),
        () => {
          both(string, string);
          rules.push(fill("b", to, "filled"));
        },
        () => {
          both(string, string);
          a[`old${name}`] = string;
          const options = { prefer: pick(["old", "new"]), when: pick([undefined, (text) => text >= "b"]) };
          const tagged = pick([[], [b], [a, b]]);
          for (const side of tagged) side[`tag${name}`] = string;
          const set = tagged.length > 0 ? { [`${right}.tag${name}`]: "folded" } : undefined;
          rules.push(fold(`${left}.old${name}`, to, { ...options, set }));
        },
        () => {
          both(string, string);
          b[`twin${name}`] = object({ t: string, u: string });
          rules.push(copy(from, `${right}.twin${name}.t`));
        },
        () => {
          both(string, string);
          a[`rival${name}`] = string;
          rules.push(exclusive("a", left, [name, `rival${name}`]));
        },
        () => {
          [a[name], b[`in${name}`]] = [
            object({ x: string, h: string }),
            object({ deep: object({ x: string }), h: string }),
          ];
          rules.push(move(`${from}.x`, `${right}.in${name}.deep.x`));
        },
        () => both(pick(scalars), pick(scalars), sometimesNormalized(coerce())),
        () =>
          both(
            pick([string, intOrString]),
            pick([integer, number]),
            sometimesNormalized(quantity(pick(["", "m", "Mi"]))),
          ),
        () => both(pick([integer, number]), pick([integer, number]), scale(pick([1000, 0.01, 1 / 60]))),
        () => both(string, integer, normalize(durationToSeconds())),
        () => {
          both(string, string);
          rules.push(
            hide(
              ...pick([
                ["a", from],
                ["b", to],
              ]),
              pick([undefined, (text) => text < "b"]),
            ),
          );
        },
        () => {
          // A field of one version is an item of the other's list, which the first may have too.
          const items = (more) => {
            const item = { name: { ...string, enum: ["x", "y", "z"] }, value: string, ...more };
            return pick([list(object(item)), listMap(["name"], item)]);
          };
          const listOnLeft = random(2) === 0;
          const [withList, withField] = listOnLeft ? [a, b] : [b, a];
          withList[`list${name}`] = items({ h: string });
          if (random(3) > 0) withField[`list${name}`] = items({});
          const whole = random(3) === 0;
          withField[name] = whole ? object({ value: string }) : string;
          const ends = [name, `list${name}[name=x]${whole ? "" : ".value"}`];
          if (listOnLeft) ends.reverse();
          rules.push(move(`${left}.${ends[0]}`, `${right}.${ends[1]}`));
        },
        () => {
          const members = { git: object({ url: string }), oci: object({ image: string }), text: string, other: string };
          const type = { ...string, enum: ["Git", "Oci", "Text"] };
          const fewer = Object.entries({ type, ...members }).filter(() => random(3) > 0);
          const sides = [object({ type, ...members }), object({ always: string, ...Object.fromEntries(fewer) })];
          const onLeft = random(2) === 0;
          both(...(onLeft ? sides : sides.reverse()));
          rules.push(union(onLeft ? "a" : "b", onLeft ? from : to, "type", { Git: "git", Oci: "oci", Text: "text" }));
        },
        () => {
          a[name] = object({ addr: string, x: string });
          b[name] = object({ host: string, port: integer, x: string, h: string });
          rules.push(move(`${from}.addr`, `${right}.${name}`, split(" ", ["host", "port"])));
        },
      ];
      const nestedChanges = [
        () => both(...inner("", "").map((part) => object(part))),
        () => {
          both(...inner("", "").map((part) => object(part)));
          rules.push(keep("a", from));
        },
        () => both(...inner("[]", "[]").map((part) => list(object(part)))),
        () => both(...inner("[]", "[]").map((part) => listMap(["id"], { ...part, id: string }))),
        () => {
          both(...inner("[]", "[]").map((part) => list(object({ ...part, id: string }))));
          rules.push(listKey("b", to, ["id"]));
        },
        () => both(...inner(".*", ".*").map((part) => map(object(part)))),
        () => {
          const [one, other] = inner("[]", "");
          both(list(object(one)), object(other), singleton());
        },
        () => {
          const [one, other] = inner(".*", "[]");
          both(map(object(one)), listMap(["id"], { ...other, id: string }), mapToList({ key: "id" }));
        },
        () => {
          both(...inner("[]", "[]").map((part) => list(object({ ...part, ref: object({ key: string }) }))));
          rules.push(listKey("a", from, ["ref.key"]));
        },
        () => {
          both(...inner("[]", "[]").map((part) => list(object({ ...part, hidden: boolean }))));
          rules.push(
            hide(
              ...pick([
                ["a", from],
                ["b", to],
              ]),
              (item) => item.hidden,
            ),
          );
        },
        () => {
          const [one, other] = inner("[]", "[]");
          both(list(object({ ...one, on: boolean })), list(object({ ...other, off: boolean })));
          rules.push(
            under([[`${from}[]`, `${to}[]`]], [custom({ up: opposite("on", "off"), down: opposite("off", "on") })]),
          );
        },
      ];
      pick(depth < 3 && random(2) ? nestedChanges : scalarChanges)();
    }
    return [a, b];
  }

  const [a, b] = fields("spec", "spec", 0);
  const reverseLists = (_, draft) => {
    for (const value of Object.values(draft.spec ?? {})) if (Array.isArray(value)) value.reverse();
  };
  if (random(4) === 0) rules.push(custom({ up: reverseLists, down: reverseLists }));
  return { crd: widgetCrd({ a, b }), rules };
}
