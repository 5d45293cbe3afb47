#!/usr/bin/env node
import { main } from "../dist/src/cli/main.js";
import { failOnLostOutput } from "../dist/src/cli/output.js";

failOnLostOutput();
process.exitCode = await main(process.argv.slice(2));
