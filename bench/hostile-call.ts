// One call of the benchmark of hostile objects, in a process of its own. The review's file is its argument.
import { readFileSync } from "node:fs";
import { createHandler } from "crdshift/lambda";
import { hostile } from "./hostile-cases.ts";

const handler = createHandler([hostile], { log() {} });
const body = readFileSync(process.argv[2] as string, "utf8");
const before = process.cpuUsage();
const result = await handler({ rawPath: "/convert", requestContext: { http: { method: "POST" } }, body });
const { user, system } = process.cpuUsage(before);
console.log(JSON.stringify({ seconds: (user + system) / 1e6, answer: result.body }));
