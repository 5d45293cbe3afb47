import { getOwn, type Json } from "../core/json/value.ts";

/** What a caller without credentials needs, each of them. */
const ACTIONS = ["lambda:InvokeFunctionUrl", "lambda:InvokeFunction"];

/** The condition keys that such a call satisfies, with their values. */
const CALL: Record<string, string> = {
  "lambda:functionurlauthtype": "NONE",
  "lambda:invokedviafunctionurl": "true",
};

function list(value: Json | undefined): Json[] {
  return value === undefined ? [] : Array.isArray(value) ? value : [value];
}

function allowsAnyone(statement: Json, action: string): boolean {
  const principal = getOwn(statement, "Principal");
  const conditions = Object.values(getOwn(statement, "Condition") ?? {}).flatMap((test) => Object.entries(test ?? {}));
  return (
    getOwn(statement, "Effect") === "Allow" &&
    list(getOwn(principal, "AWS") ?? principal).includes("*") &&
    list(getOwn(statement, "Action")).some((given) => given === action || given === "lambda:*" || given === "*") &&
    conditions.every(([key, values]) => {
      // A condition on anything else, such as the caller's address, cannot be judged from here.
      const actual = CALL[key.toLowerCase()];
      return actual === undefined || [values].flat().map(String).includes(actual);
    })
  );
}

/** The permissions that a function's resource policy lacks for a public Function URL. */
export function missingPermissions(policy: string | undefined): string[] {
  const statements = list(getOwn(JSON.parse(policy ?? "{}"), "Statement"));
  return ACTIONS.filter((action) => !statements.some((statement) => allowsAnyone(statement, action)));
}
