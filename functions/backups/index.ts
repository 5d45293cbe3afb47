import { conversion, durationToSeconds, enumMap, link, listKey, mapToList, move, negate, singleton } from "crdshift";
import { backup } from "./backup.gen.ts";

// v1beta1 is the hub that both links touch, although clusters store v1.
export const backups = conversion(backup, [
  link("v1alpha1", "v1beta1", [
    move("spec.timeout", "spec.timeoutSeconds", durationToSeconds()),
    move("spec.compression", "spec.compression", enumMap({ none: "None", gzip: "Gzip" })),
    move("spec.options", "spec.options", mapToList({ key: "name", value: "value" })),
    move("spec.destinations", "spec.destination", singleton()),
    move("spec.enabled", "spec.suspend", negate()),
    // v1alpha1 cannot hold a volume's `snapshot`. The key keeps it with its volume when an old client edits that.
    listKey("v1beta1", "spec.volumes", ["name"]),
  ]),
  link("v1beta1", "v1", [move("spec.schedule", "spec.policy.schedule"), move("spec.suspend", "spec.policy.suspend")]),
]);

export default [backups];
