// What a function imports as "crdshift" in a Lambda bundle. A caller waits for each cold start, so each kind's rules are
// checked when that kind is first used. A server checks them all when it starts, so that a wrong one stops its rollout.
export * from "../../index.ts";
export { uncheckedConversion as conversion } from "../../zod/conversion.ts";
