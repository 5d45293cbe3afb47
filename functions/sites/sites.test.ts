import { expect, test } from "vitest";
import { sites } from "./index.ts";

const site = (version: string, spec: object) => ({
  apiVersion: `example.com/${version}`,
  kind: "Site",
  metadata: { name: "blog" },
  spec,
});
const git = { url: "https://example.com/blog.git" };

test("the source gets its type, and the theme becomes a parameter", () => {
  const old = site("v1alpha1", {
    source: { git },
    theme: "plain",
    params: [{ name: "language", value: "en" }],
    memoryMiB: 2048,
    domain: "blog.example.com",
  });

  expect(sites.convert(old, "v1")).toEqual(
    site("v1", {
      source: { type: "Git", git },
      params: [
        { name: "language", value: "en" },
        { name: "theme", value: "plain" },
      ],
      memory: "2Gi",
      hostname: "blog.example.com",
    }),
  );
});

test("drafts show in v1beta1, although the stored version lacks them", () => {
  const stored = sites.convert(site("v1alpha1", { drafts: true }), "v1");

  expect(stored.spec).toEqual({});
  expect(sites.convert(stored, "v1beta1").spec).toEqual({ drafts: true });
});

test("an image that an old client cannot see stays until that client chooses another source", () => {
  const source = { type: "Oci", oci: { image: "example.com/blog" } };
  const old = sites.convert(site("v1", { source }), "v1beta1");
  const written = (spec: object) => sites.convert({ ...old, spec }, "v1").spec?.source;

  expect(written({ source: { type: "Oci" }, memory: "1Gi" })).toEqual(source);
  expect(written({ source: { type: "Git" } })).toEqual({ type: "Git" });
});
