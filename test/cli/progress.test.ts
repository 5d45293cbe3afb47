import { afterEach, expect, test, vi } from "vitest";
import { startProgress } from "../../src/cli/progress.ts";

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

test("on a terminal, progress is one line that fits and is taken away at the end", () => {
  vi.stubEnv("CI", "").stubEnv("TERM", "xterm");
  const written = [];
  const progress = startProgress({ isTTY: true, columns: 11, write: (text) => written.push(text) });
  for (const text of ["1 of 2", "1 of 2", "2 of 2 kinds done"]) progress.update(text);
  progress.clear();
  expect(written).toEqual(["\r\x1b[K1 of 2", "\r\x1b[K2 of 2 kin", "\r\x1b[K"]);
});

test("in a log, progress is a plain line now and then, and none for a quick command", () => {
  vi.useFakeTimers();
  const log = vi.spyOn(console, "error").mockImplementation(() => {});
  const progress = startProgress({ isTTY: false });
  for (let second = 0; second < 5; second++) {
    progress.update(`${second} of 5`);
    vi.advanceTimersByTime(1000);
  }
  expect(log.mock.calls).toEqual([["2 of 5"], ["4 of 5"]]);
});
