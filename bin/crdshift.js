#!/usr/bin/env node
import { main } from "../dist/src/cli/main.js";
import { guardOutput } from "../dist/src/cli/output.js";

guardOutput();
process.exitCode = await main(process.argv.slice(2));
