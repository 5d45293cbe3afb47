- op: add
  path: /spec/steps/-
  value: { name: audit, wait: 1m }
