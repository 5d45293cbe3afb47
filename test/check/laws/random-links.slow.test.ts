import { conversion, link } from "crdshift";
import { checkLaws } from "crdshift/testing";
import { expect, test } from "vitest";
import { describeViolation } from "../../../src/check/laws/violation.ts";
import { randomLink } from "../../core/random-link.ts";

const LINKS = Number(process.env.RANDOM_LINKS || 15);
const FIRST = Number(process.env.LAW_SEED || 0);

test.for(Array.from({ length: LINKS }, (_, index) => FIRST + index))(
  "the laws hold on random link %i",
  async (seed) => {
    const { crd, rules } = randomLink(seed);
    const [report] = await checkLaws(conversion(crd, [link("a", "b", rules)]), { runs: 50, seed });
    expect(report.violations.map(describeViolation).join("\n\n")).toBe("");
    expect(report.edited).toBeGreaterThan(0);
  },
);
