import type { Reporter, TestModule } from "vitest/node";
import { hasCorpus } from "./corpus.ts";

/** Prints one plain closing line, and fails a CI run that skips a test although it has the corpus. */
export default class TallyReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]) {
    const tests = modules.flatMap((module) => [...module.children.allTests()]);
    const count = (state: string) => tests.filter((test) => test.result().state === state).length;
    console.log(`${count("passed")} passed, ${count("failed")} failed, ${count("skipped")} skipped`);
    if (process.env.CI && hasCorpus && count("skipped") > 0) {
      console.error("A skipped test is a failure in CI.");
      process.exitCode = 1;
    }
  }
}
