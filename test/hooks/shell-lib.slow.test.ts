import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ROOT, run, tempFolder } from "../support/cli.ts";
import { binding, configOf, GROUP, installed, oneHook, widget } from "./fixtures.ts";

const CONFIG = configOf([binding([`${GROUP}/v1>v2`], { name: "up" })]);
const CONVERT = `context::jq '{convertedObjects: [.review.request.objects[] | .apiVersion = "${GROUP}/v2"]}' >$CONVERSION_RESPONSE_PATH`;

function bashHook(body, start = 'source "$FRAMEWORK_DIR/shell_lib.sh"') {
  return `#!/usr/bin/env bash\n${start}\nfunction __config__() { echo '${CONFIG}'; }\n${body}\nhook::run $@\n`;
}

describe.skipIf(!installed("bash", "jq"))("shell_lib.sh", () => {
  const handlers = [`__on_conversion::up::${GROUP}.v1::v2`, "__on_conversion::up", "__main__"];

  test.each([0, 1, 2])("calls only the most specific handler that is defined (%i)", async (first) => {
    const hook = oneHook(
      bashHook(
        handlers
          .slice(first)
          .map((name) => `function ${name}() { echo ${name} >>called; ${CONVERT}; }`)
          .join("\n"),
      ),
    );
    expect(await hook.run()).toEqual([widget("v2")]);
    expect(hook.note("called")).toBe(handlers[first]);
  });

  test("names the handlers that it looked for", async () => {
    await expect(oneHook(bashHook("")).run()).rejects.toThrow(handlers.join(" "));
  });

  test("ends a handler at its first failing command, and gives the line", async () => {
    const hook = oneHook(bashHook(`__main__() {\n  false | cat\n  ${CONVERT}\n}`));
    await expect(hook.run()).rejects.toThrow(/exit status 1: hook: line 5: status 1/);
  });

  test("reads fields by dotted paths", async () => {
    const spec = "review.request.objects.0.spec";
    const cases = [
      ["context::get binding", "up"],
      ["context::get .toVersion", "v2"],
      [`context::get ${spec}.my-key`, "dash"],
      [`context::get "${spec}.'a.b/c'"`, "dots"],
      ["context::get 'review.request.objects[0].spec.\"a.b/c\"'", "dots"],
      ["context::get 'review.request.objects | length'", "1"],
      [`context::get ${spec}.absent`, "null"],
      [`context::get --required ${spec}.absent || echo refused`, "refused"],
      [`context::get --required ${spec}.off`, "false"],
      ["context::global::jq -r --arg key type '.[0][$key]'", "Conversion"],
      ["echo $BINDING_CONTEXT_CURRENT_INDEX $BINDING_CONTEXT_CURRENT_BINDING", "0 up"],
      ...[
        ["has binding", true],
        [`has ${spec}.nothing`, true],
        [`has ${spec}.absent.deeper`, false],
        [`has ${spec}.off.deeper`, false],
        ["has review.request.objects.1", false],
        [`is_false ${spec}.off`, true],
        [`is_true ${spec}.off`, false],
        [`is_null ${spec}.nothing`, true],
      ].map(([question, answer]) => [`context::${question} && echo true || echo false`, String(answer)]),
    ];
    const hook = oneHook(bashHook(`__main__() { {\n${cases.map(([line]) => line).join("\n")}\n} >seen; ${CONVERT}; }`));
    await hook.run([widget("v1", { "my-key": "dash", "a.b/c": "dots", off: false, nothing: null })]);
    expect(hook.note("seen").split("\n")).toEqual(cases.map(([, printed]) => printed));
  });

  test("serves a hook that is run by hand, with several contexts", async () => {
    const contexts = [
      { binding: "up", fromVersion: `${GROUP}/v1`, toVersion: "v2", mark: "first" },
      { binding: "it's $(other)", fromVersion: "v1", toVersion: "v2", mark: "second" },
    ];
    const folder = tempFolder({
      "context.json": JSON.stringify(contexts),
      hook: bashHook(
        `${handlers[0]}() { context::get mark; }\n__main__() { echo "$BINDING_CONTEXT_CURRENT_BINDING $(context::get mark)"; }`,
      ),
    });
    const env = { FRAMEWORK_DIR: join(ROOT, "assets"), BINDING_CONTEXT_PATH: "context.json" };
    expect(await run("bash", ["hook"], { cwd: folder, env })).toEqual({
      status: 0,
      stdout: "first\nit's $(other) second\n",
      stderr: "",
    });
  });

  test.each([
    "source /shell_lib.sh",
    '. "/shell_lib.sh"',
    "source /hooks/lib/start.sh",
    "source /frameworks/shell/hook.sh",
  ])('is found by "%s" on a machine that is not shell-operator\'s image', async (start) => {
    const hook = oneHook(bashHook(`__main__() { ${CONVERT}; }`, start), undefined, {
      "hooks/lib/start.sh": "source /shell_lib.sh\n",
    });
    expect(await hook.run()).toEqual([widget("v2")]);
  });

  test("leaves the meaning of source as it is for other files", async () => {
    const start = `source /shell_lib.sh
      saved=$*; set -- own "two words"
      source lib/other.sh; source lib/other.sh given; source lib/fails.sh || log+="[status $?]"; log+="[$2]"
      set -- $saved`;
    const hook = oneHook(bashHook(`__main__() { echo "$log \${table[key]}" >seen; ${CONVERT}; }`, start), undefined, {
      "hooks/lib/other.sh": 'declare -A table=([key]=global); log+="[$# $1]"\n',
      "hooks/lib/fails.sh": "return 3\n",
    });
    await hook.run();
    expect(hook.note("seen")).toBe("[2 own][1 given][status 3][two words] global");
  });
});
