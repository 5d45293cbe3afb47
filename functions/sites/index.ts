import { conversion, invert, link, move, quantity, union } from "crdshift";
import * as z from "zod";
import { site } from "./site.gen.ts";

const text = z.string().optional();

// v1beta1 has no host name and v1 no drafts, so a chain through either would hide that field from the other two versions.
const hub = z.object({
  spec: z
    .object({
      source: z
        .object({
          type: z.enum(["Git", "Archive", "Oci"]),
          git: z.object({ url: text, branch: text }),
          archive: z.object({ url: text }),
          oci: z.object({ image: text }),
        })
        .partial(),
      params: z.array(z.object({ name: z.string(), value: text })),
      memory: z.string(),
      hostname: z.string(),
      drafts: z.boolean(),
    })
    .partial()
    .optional(),
});

export const sites = conversion(
  site,
  [
    link("v1alpha1", "hub", [
      // v1alpha1 has no `type`, and only v1 has `oci`.
      union("hub", "spec.source", "type", { Git: "git", Archive: "archive", Oci: "oci" }),
      move("spec.theme", "spec.params[name=theme].value"),
      move("spec.memoryMiB", "spec.memory", invert(quantity("Mi"))),
      move("spec.domain", "spec.hostname"),
    ]),
    link("v1beta1", "hub"),
    link("hub", "v1"),
  ],
  { internal: { hub } },
);

export default [sites];
