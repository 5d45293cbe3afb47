import { coerce, conversion, hide, link, move, union } from "crdshift";
import { expect, test } from "vitest";
import { convertText } from "../../src/manifests/convert-text.ts";
import { integer, list, object, string, widgetCrd } from "../core/widget.ts";
import { yaml } from "./gadgets.ts";

const source = { git: object({ url: string }) };
const crd = widgetCrd({
  v1: { retries: integer, params: list(object({ name: string, text: string })), source: object(source) },
  v2: { params: list(object({ name: string, value: string })), source: object({ type: string, ...source }) },
});
const widgets = conversion(crd, [
  link("v1", "v2", [
    move("spec.retries", "spec.params[name=retries].value", coerce()),
    move("spec.params[].text", "spec.params[].value"),
    hide("v2", "spec.params", ({ name }) => name === "new"),
    union("v2", "spec.source", "type", { Git: "git" }),
  ]),
]);

async function converted(from, to, body) {
  const head = (version) => `apiVersion: example.com/${version}\nkind: Widget\nmetadata:\n  name: w\n`;
  const { text } = await convertText(head(from) + body, "w.yaml", { conversions: [widgets], to, preserve: false });
  return text.replace(head(to), "");
}

test("comments follow a field into a selected item", async () => {
  const before = yaml`
    spec:
      retries: 3 # enough
      params:
        # first
        - name: a
          text: x # of a
      source:
        git: { url: u } # the repository
  `;
  expect(await converted("v1", "v2", before)).toBe(yaml`
    spec:
      params:
        # first
        - name: a
          value: x # of a
        - name: retries
          value: "3" # enough
      source:
        git: { url: u } # the repository
        type: Git
  `);
});

test("comments stay with their items where others are taken out or hidden", async () => {
  const before = yaml`
    spec:
      params:
        - name: new
          value: x
        - name: retries
          value: "3" # enough
        # about a
        - name: a
          value: x # of a
  `;
  expect(await converted("v2", "v1", before)).toBe(yaml`
    spec:
      params:
        # about a
        - name: a
          text: x # of a
      retries: 3 # enough
  `);
});
