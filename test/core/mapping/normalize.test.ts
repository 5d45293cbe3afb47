import {
  codec,
  coerce,
  conversion,
  durationToSeconds,
  enumMap,
  invert,
  link,
  mapToList,
  move,
  normalize,
  quantity,
  split,
  withoutDiscarded,
  withoutPreserved,
  yamlText,
} from "crdshift";
import { expect, test } from "vitest";
import { integer, list, map, object, ours, pair, string, widget, widgetCrd } from "../widget.ts";

/** What comes back of a value and whether that took an annotation, which must be the same from either side of a link. */
function roundTrip(own, other, given, x) {
  const results = [
    [pair({ x: own }, { x: other }, [move("spec.x", "spec.x", normalize(given))]), "a", "b"],
    [pair({ x: other }, { x: own }, [move("spec.x", "spec.x", invert(normalize(given)))]), "b", "a"],
  ].map(([{ converter }, from, to]) => {
    const converted = converter.convert(widget(from, { x }), to);
    const back = withoutPreserved(converter.convert(converted, from));
    expect(back).toEqual(withoutDiscarded(converter, widget(from, { x }), to));
    return { x: back.spec.x, annotated: Object.keys(ours(converted)).length > 0 };
  });
  expect(results[1]).toEqual(results[0]);
  return results[0];
}

const entries = list(object({ k: string, v: string, h: string }));
const listToMap = invert(mapToList({ key: "k", value: "v" }));
const lowerCase = codec({ up: (text) => text.toLowerCase(), down: (text) => text.toUpperCase() });

test.for([
  ["90m", "1h30m0s", string, integer, durationToSeconds()],
  ["0.5Gi", "512Mi", string, integer, quantity("Mi")],
  ["007", "7", string, integer, coerce()],
  ["alias", "a", string, string, enumMap({ a: "A", alias: "A" })],
  ["Tcp", "TCP", string, string, lowerCase],
  ["# note\nv:   x", "v: x\n", string, object({ v: string }), yamlText()],
  [
    [
      { k: "b", v: "1" },
      { k: "a", v: "2" },
    ],
    [
      { k: "a", v: "2" },
      { k: "b", v: "1" },
    ],
    entries,
    map(string),
    listToMap,
  ],
])("%j comes back as %j, without an annotation", ([value, x, own, other, given]) => {
  expect(roundTrip(own, other, given, value)).toEqual({ x, annotated: false });
});

test.for([
  ["1500ms", string, integer, durationToSeconds()],
  ["Never", string, integer, durationToSeconds()],
  ["1G", string, integer, quantity("Mi")],
  ["1.5", string, integer, coerce()],
  ["db:http", string, object({ host: string, port: integer }), split(":", ["host", "port"])],
  [{ host: "db", h: "h" }, object({ host: string, h: string }), string, invert(split(":", ["host"]))],
  ["v: x\nunknown: 1", string, object({ v: string }), yamlText()],
  [[{ k: "a", v: "1", h: "h" }], entries, map(string), listToMap],
])("%j is more than a spelling, and is preserved", ([x, own, other, given]) => {
  expect(roundTrip(own, other, given, x)).toEqual({ x, annotated: true });
});

test("withoutDiscarded gives the spelling that a later link of the route brings back", () => {
  const converter = conversion(
    widgetCrd({
      a: { l: list(object({ t: string })) },
      b: { l: list(object({ u: string })) },
      c: { l: list(object({ u: integer })) },
    }),
    [
      link("a", "b", [move("spec.l[].t", "spec.l[].u")]),
      link("b", "c", [move("spec.l[].u", "spec.l[].u", normalize(durationToSeconds()))]),
    ],
  );
  const [source, expected] = ["60s", "1m0s"].map((t) => widget("a", { l: [{ t }] }));
  expect(converter.convert(converter.convert(source, "c"), "a")).toEqual(expected);
  expect([withoutDiscarded(converter, source, "c"), withoutDiscarded(converter, source, "b")]).toEqual([
    expected,
    source,
  ]);
});
