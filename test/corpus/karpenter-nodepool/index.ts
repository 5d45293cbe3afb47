import { apiGroup, conversion, custom, enumMap, fill, link, listKey, move, under } from "crdshift";
import { nodePool } from "./nodepool.gen.ts";

export default [
  conversion(nodePool, [
    link("v1beta1", "v1", [
      move("spec.disruption.expireAfter", "spec.template.spec.expireAfter"),
      under("spec.disruption", [
        move("consolidationPolicy", "consolidationPolicy", enumMap({ WhenUnderutilized: "WhenEmptyOrUnderutilized" })),
        listKey("v1", "budgets", ["schedule", "duration"]),
        // v1beta1 consolidates underutilized nodes at once, and refuses a delay beside that policy.
        custom({
          up(_source, draft) {
            if (draft.consolidationPolicy === "WhenEmptyOrUnderutilized") draft.consolidateAfter = "0s";
          },
          down(_source, draft) {
            if (draft.consolidationPolicy === "WhenUnderutilized") delete draft.consolidateAfter;
          },
        }),
      ]),
      under("spec.template.spec.nodeClassRef", [
        move("apiVersion", "group", apiGroup()),
        fill("v1", "kind", "EC2NodeClass"),
        fill("v1", "group", "karpenter.k8s.aws"),
      ]),
    ]),
  ]),
];
