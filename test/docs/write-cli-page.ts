import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/cli.ts";
import { CLI_PAGE } from "./cli-page.ts";

writeFileSync(join(ROOT, "docs/cli.md"), CLI_PAGE);
