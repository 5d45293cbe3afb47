import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

// Tests import the package by its public names and get the source, so that they need no build to be current.
const entryPoints: Record<string, string> = JSON.parse(readFileSync("package.json", "utf8")).exports;
const alias = Object.entries(entryPoints).map(([name, file]) => ({
  find: new RegExp(`^crdshift${name.slice(1)}$`),
  replacement: fileURLToPath(new URL(file.replace("./dist/", "./").replace(/\.js$/, ".ts"), import.meta.url)),
}));

// Node reads all extra roots whenever it starts, which takes longer than most of the commands that the tests run. Only
// installs need them, and get them back under this name.
if (process.env.NODE_EXTRA_CA_CERTS) process.env.INSTALL_CA_CERTS = process.env.NODE_EXTRA_CA_CERTS;
delete process.env.NODE_EXTRA_CA_CERTS;

const SLOW = "test/**/*.slow.test.ts";

function suite(name: string, include: string[], timeout: number, more: object = {}) {
  return {
    resolve: { alias },
    test: { name, include, testTimeout: timeout, hookTimeout: timeout, ...more },
  };
}

export default defineConfig({
  test: {
    maxWorkers: 2,
    reporters: ["default", "./test/support/tally-reporter.ts"],
    projects: [
      suite("quick", ["test/**/*.test.ts", "functions/**/*.test.ts"], 120_000, {
        exclude: [SLOW, "test/{crossplane,e2e,emulators,go}/**"],
        setupFiles: ["test/support/no-processes.ts"],
        // Loading the source anew for each file would take as long as the tests.
        isolate: false,
      }),
      suite("slow", [SLOW], 400_000),
      suite("e2e", ["test/e2e/**/*.test.ts"], 400_000),
      suite("crossplane", ["test/crossplane/**/*.test.ts"], 900_000),
      suite("go", ["test/go/*.test.ts"], 1_200_000),
      suite("deploy", ["test/emulators/**/*.test.ts"], 600_000),
    ],
  },
});
