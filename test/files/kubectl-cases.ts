/** YAML beside what kubectl makes of it. The unit tests hold our reader to this, and an e2e test holds kubectl to it. */
export const KUBECTL_CASES: [name: string, yaml: string, value: unknown][] = [
  [
    "an octal mode, a yes, a quoted no and a lone equals sign",
    'mode: 0644\nenabled: yes\nanswer: "no"\nmatchType: =',
    { mode: 420, enabled: true, answer: "no", matchType: "=" },
  ],
  [
    "booleans and nulls",
    "a: [y, N, On, OFF, yEs, ~, NULL]\nb:",
    { a: [true, false, true, false, "yEs", null, null], b: null },
  ],
  [
    "numbers in every notation",
    "a: [0o17, 0X1f, 0b11, 08, 1_000, +1, -0, 1., .5, -.5, 1e3, 1.0, 1e-7]",
    { a: [15, 31, 3, 8, 1000, 1, 0, 1, 0.5, -0.5, 1000, 1, 1e-7] },
  ],
  [
    "text that only looks like a number or a date",
    "a: 1:30\nb: [2001-01-01, _1, 0x, 1e400, 1.2.3]\nc: 2001-01-01T00:00:00Z",
    { a: "1:30", b: ["2001-01-01", "_1", "0x", "1e400", "1.2.3"], c: "2001-01-01T00:00:00Z" },
  ],
  [
    "the whole range of int64",
    "a: [9007199254740993, -9223372036854775808, 0x7fffffffffffffff, 1e18]",
    { a: [9007199254740993n, -(2n ** 63n), 2n ** 63n - 1n, 10n ** 18n] },
  ],
  ["keys that are not text", "on: 1\nn: 2\n010: 3\n1.50: 4", { true: 1, false: 2, 8: 3, 1.5: 4 }],
  [
    "a merge, which overrides the keys above it",
    "base: &b {a: 2, c: 1}\nm:\n  a: 1\n  <<: *b\n  c: 5\nlist:\n  <<: [{a: 1}, {a: 2, b: 2}]",
    { base: { a: 2, c: 1 }, m: { a: 2, c: 5 }, list: { a: 1, b: 2 } },
  ],
  [
    "tags",
    'a: !!str 1\nb: !!int "3"\nc: !own 3\nd: !!binary aGk=\ne: !!timestamp 2001-01-01',
    { a: "1", b: 3, c: "3", d: "hi", e: "2001-01-01" },
  ],
  [
    "brackets and quotes whose lines are not indented",
    "m:\n  args: [\n  a,\nb\n]\n  text: 'one\n  two\n'\n  last: \"x\"#comment",
    { m: { args: ["a", "b"], text: "one two ", last: "x" } },
  ],
  [
    "what follows such brackets and quotes",
    'l:\n- a: {b: "x\ny",\nc: [1]}\n  d: |\n    "q"\n    [\n  "e": plain\n    text\n- "z\n"\n- [\n]\n-\n  - "w"\n  - >\n    v\n',
    { l: [{ a: { b: "x y", c: [1] }, d: '"q"\n[\n', e: "plain text" }, "z ", [], ["w", "v\n"]] },
  ],
  [
    "block scalars",
    "a: |\n  x\n  # y\nb: >-\n  x\n  y\nc: |+\n  x\n\nd: |2\n    x",
    { a: "x\n# y\n", b: "x y", c: "x\n\n", d: "  x\n" },
  ],
];

/** Strings that a careless writer would leave for a reader to take for something else. */
export const AWKWARD_STRINGS = [
  ...["", " ", "no", "Y", "on", "~", "null", "0644", "0o7", "0b-1", "1_0", "1e3", ".5", ".inf", "1:30", "=", "<<"],
  ...["2001-01-01", "- a", "a: b", "a:", "a #b", "#a", "*a", "&a", "!a", "|", ">", "%a", "@a", "`a", "---", "..."],
  ...["{{ a }}", "[a]", "'", '"', `'"`, "\\", "a\tb", "a\n", "a\n\n", "\na", " a\nb", "a \nb", "a\n\tb", "a\n---\nb"],
  ...[
    "a\r\nb",
    "\0\x07\x1b\x7f",
    "a\u0085b",
    "a\u2028b\n",
    "\uFEFF",
    "\u00a0",
    "日本語 🎉",
    "__proto__",
    "k".repeat(1100),
  ],
];
