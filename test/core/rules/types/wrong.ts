// Each line below a "refused" comment must be a compile error whose message has the comment's words, and no other may be.
import {
  codec,
  conversion,
  copy,
  custom,
  discard,
  durationToSeconds,
  exclusive,
  fill,
  fold,
  hide,
  invert,
  link,
  listKey,
  move,
  normalize,
  singleton,
  under,
  union,
} from "crdshift";
import * as z from "zod";
import { shop } from "./shop.ts";

conversion(shop, [
  link("v1", "v2", [
    // refused: "spec.tags" | "spec.timeout"
    move("spec.timeot", "spec.mode"),
    // refused: "spec.tasks" | "spec.timeoutSeconds"
    move("spec.timeout", "spec.timeoutSecond"),
    // refused: "spec.enabled"
    copy("spec.mode", "spec.mode"),
    // refused: parameter of type '"spec.steps[]"'
    discard("v1", "spec.steps.name"),
    // refused: "spec.steps[].image"
    discard("v1", "spec.steps[].imago.tag"),
    // refused: parameter of type '"spec.args.*"'
    discard("v1", "spec.args[]"),
    // refused: parameter of type '"spec.timeout"'
    discard("v1", "spec.timeout.seconds"),
    // refused: "spec.args[name=a].value"
    discard("v2", "spec.args[nam=a].value"),
    // refused: "spec.args[name=a].value"
    discard("v2", "spec.args[name=a].valu"),
    // refused: "spec.mode"
    discard("example.com/v2", "spec.enabled"),
    // refused: parameter of type '"v1" | "v2"'
    discard("v3", "spec.mode"),
    // refused: FieldNeeds<number>
    fill("v2", "spec.timeoutSeconds", "90"),
    // refused: FieldNeeds<"Fast" | "Slow">
    fill("v2", "spec.mode", "Turbo"),
    // refused: FieldNeeds<number>
    fill("v2", "spec.timeoutSeconds", (source) => source.metadata?.name),
    // refused: FieldNeeds<
    fill("v2", "spec.source", { git: { url: 1 } }),
    // refused: FieldNeeds<
    fill("v2", "spec.tasks", [{ nam: "a" }]),
    // refused: The left path holds a boolean, and this codec needs a string
    move("spec.enabled", "spec.timeoutSeconds", durationToSeconds()),
    // refused: The right path holds a string, and this codec gives a number
    fold("spec.timeout", "spec.mode", { prefer: "new", codec: normalize(durationToSeconds()) }),
    // refused: The right version has no spec.mod
    fold("spec.tags", "spec.tags", { prefer: "new", set: { "spec.mod": "Fast" } }),
    // refused: "Fast" | "Slow"
    fold("spec.tags", "spec.tags", { prefer: "new", set: { "spec.mode": "Turbo" } }),
    // refused: 'uri' does not exist
    fold("spec.source.git", "spec.source.git", { prefer: "new", when: (git) => git.uri }),
    // refused: wrap it in invert(...)
    move("spec.timeout", "spec.tags", singleton()),
    // refused: wrap it in invert(...)
    move("spec.timeout", "spec.timeoutSeconds", invert(durationToSeconds())),
    // refused: this codec gives a number
    move("spec.timeout", "spec.mode", codec({ up: (text: string) => text.length, down: (size: number) => `${size}` })),
    // refused: this codec gives a boolean
    move("spec.timeout", "spec.mode", z.stringbool()),
    // refused: Did you mean '"name"'?
    listKey("v1", "spec.steps", ["nam"]),
    // refused: "ref.key"
    listKey("v1", "spec.steps", ["ref.id"]),
    // refused: "oci"
    exclusive("v2", "spec.source", ["git", "image"]),
    // refused: "type"
    union("v2", "spec.source", "kind", { Git: "git" }),
    // refused: "oci"
    union("v2", "spec.source", "type", { Git: "git", Oci: "image" }),
    // refused: The discriminator has no value Svn
    union("v2", "spec.source", "type", { Svn: "git" }),
    // refused: Property 'on' does not exist
    hide("v2", "spec.tasks", (task) => task.on),
    // refused: "spec.steps"
    under("spec.step", [move("[].name", "[].name")]),
    // refused: this version has no spec.steps
    under("spec.steps", [move("[].name", "[].name")]),
    // refused: "spec.tasks"
    under(["spec.sidecars", ["spec.steps", "spec.task"]], []),
    under("spec", [
      // refused: "tags" | "timeout"
      move("timeot", "mode"),
      // refused: parameter of type '"v1" | "v2"'
      fill("v3", "mode", "Fast"),
      under(
        [["steps[]", "tasks[]"], "sidecars[]"],
        [
          // refused: "on"
          move("image", "container"),
          // refused: FieldNeeds<boolean>
          fill("v2", "off", "yes"),
          // refused: this codec gives a number
          move("name", "container", durationToSeconds()),
          // refused: Property 'off' does not exist
          custom({ up: (source) => source.off }),
        ],
      ),
    ]),
    // refused: The source is read-only: change the draft
    custom({ up: (source) => source.spec?.tags?.sort() }),
  ]),
  // refused: "spec.timeout"
  link("example.com/v1", "v3", [move("spec.timeot", "spec.mode")]),
]);

// refused: "spec.timeout"
conversion(shop, [link("v1", "hub", [move("spec.timeot", "spec.any")])], { internal: { hub: {} } });
