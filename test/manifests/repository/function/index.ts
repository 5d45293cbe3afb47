import { conversion, custom, defineCrd, durationToSeconds, fill, link, mapToList, move } from "crdshift";
import * as z from "zod";

const [text, count] = [z.string().optional(), z.int32().optional()];
const all = (shape) => z.object(shape).partial();

const job = defineCrd({
  group: "example.com",
  kind: "Report",
  plural: "reports",
  versions: {
    v1: z.object({
      spec: all({
        ...{ schedule: text, timeout: text, image: text, replicas: count, legacy: text, enabled: z.boolean() },
        args: z.record(z.string(), z.string()),
        steps: z.array(all({ name: text, wait: text })),
      }),
    }),
    v2: z.object({
      spec: all({
        ...{ timeoutSeconds: count, image: text, suspend: z.boolean() },
        run: all({ schedule: text, replicas: count, zone: text }),
        args: z.array(all({ name: text, value: text })),
        steps: z.array(all({ name: text, waitSeconds: count })),
      }),
    }),
  },
});

export default [
  conversion(job, [
    link("v1", "v2", [
      move("spec.schedule", "spec.run.schedule"),
      move("spec.replicas", "spec.run.replicas"),
      fill("v2", "spec.run.zone", "UTC"),
      move("spec.timeout", "spec.timeoutSeconds", durationToSeconds()),
      move("spec.steps[].wait", "spec.steps[].waitSeconds", durationToSeconds()),
      move("spec.args", "spec.args", mapToList({ key: "name", value: "value" })),
      custom({
        up({ spec }, draft) {
          if (spec?.enabled !== undefined) draft.spec = { ...draft.spec, suspend: !spec.enabled };
        },
        down({ spec }, draft) {
          if (spec?.suspend !== undefined) draft.spec = { ...draft.spec, enabled: !spec.suspend };
        },
      }),
    ]),
  ]),
];
