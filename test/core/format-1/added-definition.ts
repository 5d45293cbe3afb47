import { conversion, link, listKey, move } from "crdshift";
import { integer, list, map, object, string, widgetCrd } from "../widget.ts";

// The function that added-members.json was written with. It must stay as it is.

const item = {
  name: string,
  port: integer,
  timeout: string,
  cpu: { "x-kubernetes-int-or-string": true },
  args: list(string),
};
const inner = object({ id: string, v: string });
const a = {
  hidden: string,
  parent: object({ v: string, h: string }),
  items: list(object({ ...item, h: string })),
  nested: list(object({ inner, h: string })),
};
const b = { parent: object({ v: string }), items: list(object(item)), nested: list(inner) };

export const converter = conversion(widgetCrd({ a, b }, { a: { note: string, many: map(string) } }), [
  link("b", "a", [move("spec.nested[]", "spec.nested[].inner"), listKey("b", "spec.nested", ["id"])]),
]);
