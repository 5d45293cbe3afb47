import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { withExactIntegers } from "../../src/hooks/integers.ts";
import { binding, configOf, GROUP, nodeHook, oneHook, shellHook, widget } from "./fixtures.ts";

afterEach(() => vi.unstubAllEnvs());

const answering = (response) => shellHook(`answer '${JSON.stringify(response)}'`);
const CONVERTED = `answer '${JSON.stringify({ convertedObjects: [widget("v2")] })}'`;

describe("a run", () => {
  test("gets all objects in one binding context, with the versions spelled as in the configuration", async () => {
    const config = configOf([binding([`${GROUP}/v1>v2`], { name: "up" })]);
    const hook = oneHook(nodeHook('fs.copyFileSync(process.env.BINDING_CONTEXT_PATH, "seen")', config));
    const objects = [widget("v1", { size: 1 }, "a"), widget("v1", { text: "日本語" }, "b")];
    const converted = await hook.run(objects, { uid: "review-1" });
    expect(converted).toEqual([widget("v2", { size: 1 }, "a"), widget("v2", { text: "日本語" }, "b")]);
    expect(JSON.parse(hook.note("seen"))).toEqual([
      {
        binding: "up",
        type: "Conversion",
        fromVersion: `${GROUP}/v1`,
        toVersion: "v2",
        review: {
          apiVersion: "apiextensions.k8s.io/v1",
          kind: "ConversionReview",
          request: { uid: "review-1", desiredAPIVersion: `${GROUP}/v2`, objects },
        },
      },
    ]);
  });

  test("has no arguments, its own folder, empty answer files, and no object data in its environment", async () => {
    const hook = oneHook(
      shellHook(`echo "$# $(pwd -P)" >start; env >env
        cat "$CONVERSION_RESPONSE_PATH" "$METRICS_PATH" "$KUBERNETES_PATCH_PATH" "$VALIDATING_RESPONSE_PATH" "$ADMISSION_RESPONSE_PATH" >files || exit 1
        ${CONVERTED}`),
    );
    await hook.run([widget("v1", { password: "marker-$(touch pwned)" })]);
    expect(hook.note("start")).toBe(`0 ${realpathSync(join(hook.folder, "hooks"))}`);
    expect(hook.note("files")).toBe("");
    expect(hook.note("env")).not.toContain("marker");
  });

  test("sees no credentials, only the variables that the author passes", async () => {
    for (const name of [
      "AWS_SECRET_ACCESS_KEY",
      "GOOGLE_APPLICATION_CREDENTIALS",
      "CRDSHIFT_SECRET_PATH",
      "ANY_TOKEN",
    ]) {
      vi.stubEnv(name, "withheld");
    }
    vi.stubEnv("AWS_REGION", "by-name");
    vi.stubEnv("CRDSHIFT_HOOK_ENV", "OTHER, AWS_REGION");
    const hook = oneHook(shellHook(`env >env; ${CONVERTED}`).replace("\n", "\nenv >config-env\n"), {
      env: { TEAM: "given" },
    });
    const atConfig = hook.note("config-env");
    await hook.run();
    for (const env of [atConfig, hook.note("env")]) {
      expect(env).not.toContain("withheld");
      expect(env.split("\n")).toEqual(expect.arrayContaining(["AWS_REGION=by-name", "TEAM=given"]));
    }
  });

  test.each([
    ["succeeds", CONVERTED],
    ["fails", "exit 1"],
  ])("has private files, which go together with the hook's own when it %s", async (_, end) => {
    const hook = oneHook(
      shellHook(`ls -ld "$TMPDIR" "$BINDING_CONTEXT_PATH" "$CONVERSION_RESPONSE_PATH" | cut -c2-10 >modes
        echo "$BINDING_CONTEXT_PATH" >paths; echo "$TMPDIR" >>paths; touch "$TMPDIR/own"; ${end}`),
    );
    await hook.run().catch(() => {});
    expect(hook.note("modes").split("\n")).toEqual(["rwx------", "rw-------", "rw-------"]);
    expect(hook.note("paths").split("\n").map(existsSync)).toEqual([false, false]);
  });

  test("may write to /dev/stdout and /dev/stderr, also for --config", async () => {
    const script = shellHook("echo one >/dev/stdout; echo two >/dev/stderr; exit 1").replace(
      "; exit;",
      " >/dev/stdout; echo a: [ >/dev/stderr; exit;",
    );
    await expect(oneHook(script).run()).rejects.toThrow(/status 1: one\ntwo$/);
  });

  test("may have a name that is no string where the object had none, as the API server allows", async () => {
    const hook = oneHook(nodeHook("object.metadata = { name: {}, namespace: null, uid: {} }"));
    const [converted] = await hook.run([{ ...widget("v1"), metadata: {} }]);
    expect(converted.metadata).toEqual({});
  });

  test("may change labels and annotations, and no other metadata", async () => {
    const hook = oneHook(
      nodeHook(
        'object.metadata = { ...object.metadata, generation: 9, finalizers: undefined, labels: { a: "b" }, annotations: null }',
      ),
    );
    const metadata = { name: "one", generation: 1, finalizers: ["keep"] };
    const [converted] = await hook.run([{ ...widget("v1"), metadata: { ...metadata, annotations: { old: "x" } } }]);
    expect(converted.metadata).toEqual({ ...metadata, labels: { a: "b" } });
  });

  test("gives back the exact int64 that a hook rounded, also where it moved it", async () => {
    const hook = oneHook(nodeHook("object.spec = { pair: object.spec.pair, moved: [object.spec.max] }"));
    const pair = [9007199254740993n, 9007199254740992n];
    const [converted] = await hook.run([widget("v1", { max: 9223372036854775807n, pair })]);
    expect(converted.spec).toEqual({ pair, moved: [9223372036854775807n] });
  });

  test("keeps an int64 that a hook computed exactly", () => {
    const output = { size: 9223372036854775806n };
    expect(withExactIntegers({ size: 9223372036854775807n }, output)).toEqual(output);
  });
});

describe("a failure names the hook, the object and the cause", () => {
  const renamed = (metadata) => answering({ convertedObjects: [{ ...widget("v2"), metadata }] });
  test.each([
    ["failedMessage", answering({ failedMessage: "no such zone" }), /failed: no such zone$/],
    [
      "failedMessage with a bad status",
      `${answering({ failedMessage: "no such zone" })}echo noise; exit 3`,
      /failed: no such zone$/,
    ],
    ["a bad status", shellHook("echo the last words >&2; exit 3"), /exit status 3: the last words$/],
    ["a bad status beside an answer", shellHook(`${CONVERTED}; exit 1`), /exit status 1$/],
    ["a signal", shellHook("kill -9 $$"), /SIGKILL/],
    ["no answer", shellHook("echo to the wrong place"), /response empty.*: to the wrong place/],
    [
      "a removed response file",
      shellHook('rm "$CONVERSION_RESPONSE_PATH"; mkfifo "$CONVERSION_RESPONSE_PATH"'),
      /response empty/,
    ],
    ["bad JSON", shellHook("answer '{\"convertedObjects\": '"), /invalid JSON/],
    ["another answer", answering({ objects: [] }), /neither a list of convertedObjects nor a failedMessage/],
    ["too few objects", answering({ convertedObjects: [] }), /wrong count of objects: 0 for 1/],
    [
      "too many objects",
      answering({ convertedObjects: [widget("v2"), widget("v2")] }),
      /wrong count of objects: 2 for 1/,
    ],
    ["null for an object", answering({ convertedObjects: [null] }), /other than an object/],
    ["the old apiVersion", answering({ convertedObjects: [widget("v1")] }), /apiVersion to test.crdshift.dev\/v2/],
    ["a changed kind", answering({ convertedObjects: [{ ...widget("v2"), kind: "Gadget" }] }), /changed the kind/],
    ["a changed name", renamed({ name: "two", namespace: "shop" }), /changed metadata.name\./],
    ["a changed namespace", renamed({ name: "one" }), /changed metadata.namespace/],
    ["a changed uid", renamed({ name: "one", namespace: "shop", uid: "1" }), /changed metadata.uid/],
    ["labels that are no map", renamed({ name: "one", namespace: "shop", labels: [] }), /metadata.labels/],
    ["endless output", shellHook("yes"), /printed too much output: the limit is 4 MiB$/],
    [
      "an endless response",
      shellHook('yes >"$CONVERSION_RESPONSE_PATH"'),
      /response is larger than the limit of 16 MiB/,
    ],
  ])("for %s", async (_, script, cause) => {
    const error = await oneHook(script)
      .run()
      .catch((thrown) => thrown);
    expect(error.message).toMatch(/^Widget shop\/one: hook hook /);
    expect(error.message).toMatch(cause);
    expect(error).toMatchObject({ crdshift: "conversion-error", retryAfter: undefined });
  });

  test("for objects in another order", async () => {
    const hook = oneHook(answering({ convertedObjects: [widget("v2", {}, "b"), widget("v2", {}, "a")] }));
    await expect(hook.run([widget("v1", {}, "a"), widget("v1", {}, "b")])).rejects.toThrow(/shop\/a: .*their order/);
  });

  test("with the number of objects, where it may concern any of them", async () => {
    const running = oneHook(answering({ failedMessage: "no" })).run([widget("v1", {}, "a"), widget("v1", {}, "b")]);
    await expect(running).rejects.toThrow("Widget shop/a: hook hook, given this object and 1 more, failed: no");
  });

  test("with only the end of long output, which stays out of the part that is logged", async () => {
    const hook = oneHook(shellHook(`seq 5000; printf '\\033[31m'; cat "$BINDING_CONTEXT_PATH"; exit 1`));
    const error = await hook.run([widget("v1", { password: "marker" })]).catch((thrown) => thrown);
    expect(error.detail).toMatch(/^\.\.\..*\n5000\n\[\{.*marker/s);
    expect(error.detail.length).toBeLessThan(2100);
    expect(error.reason).toBe("hook hook failed with exit status 1");
  });
});
