// Compiled, never run: each @ts-expect-error fails the compilation if its line is accepted.
import { type Crd, conversion, custom, derive, fill, link, move, type Rules, under } from "crdshift";
import { backup } from "../../../../functions/backups/backup.gen.ts";
import { customUser } from "../../../../functions/users/customuser.gen.ts";

const users = conversion(customUser, [
  link("v1", "v2", [
    move("spec.username", "spec.user"),
    under("spec", [move("password", "pass")]),
    fill("v2", "spec.user", (source) => source.metadata?.name),
    // @ts-expect-error: neither version has this field
    fill("v2", "spec.user", (source) => source.spec?.nickname),
    custom({
      up(source, draft) {
        draft.spec = { user: source.spec?.username?.toLowerCase() };
        // @ts-expect-error: v1 calls it username
        source.spec?.user;
        // @ts-expect-error: any part may be missing
        source.spec.username;
        // @ts-expect-error: the source is read-only
        source.spec = {};
        // @ts-expect-error: user is a string
        draft.spec.user = 1;
      },
      down(source, draft) {
        draft.spec = { username: source.spec?.user };
        // @ts-expect-error: v1 has no pass
        draft.spec.pass = "";
      },
    }),
  ]),
  // @ts-expect-error: there is no v4
  link("v2", "v4"),
]);

users.convert({}, "v2").spec?.pass;
users.convert({}, "example.com/v2").spec?.pass;
// @ts-expect-error: v3 has no pass
users.convert({}, "v3").spec?.pass;
// @ts-expect-error: there is no v4
users.convert({}, "v4");

conversion(backup, [
  link("v1beta1", "v1", [
    custom({
      up(source, draft) {
        draft.spec = { volumes: source.spec?.volumes?.map(({ name }) => ({ name })) };
        // @ts-expect-error: lists of the source are read-only too
        source.spec?.volumes?.pop();
      },
    }),
  ]),
]);

// A parsed CRD leaves everything open.
conversion(JSON.parse("{}") as object, [
  link("a", "b", [
    fill("b", "spec.x", (source) => source.anything.at.all),
    custom({
      up(source, draft) {
        draft.spec.anything = source.spec.at.all;
      },
    }),
  ]),
]).convert({}, "b").spec.anything;

conversion(JSON.parse("{}"), [link("a", "b", [custom({ up: (source, draft) => draft.spec.list.push(source.x) })])]);

// Rules that kinds share are checked against each of them.
declare const template: Crd<{
  v1beta1: { spec?: { schedule?: string; template?: { schedule?: string } } };
  v1: { spec?: { policy?: { schedule?: string }; template?: { policy?: { schedule?: string } } } };
}>;
const shared: Rules<typeof backup | typeof template, "v1beta1", "v1"> = [
  move("spec.schedule", "spec.policy.schedule"),
  // @ts-expect-error: only one of the kinds has it
  move("spec.suspend", "spec.policy.schedule"),
  // @ts-expect-error: a schedule is text
  fill("v1", "spec.policy.schedule", 1),
];
const inSpec: Rules<typeof backup, "v1beta1", "v1", "spec"> = [
  move("schedule", "policy.schedule"),
  // @ts-expect-error: it is misspelled
  move("shedule", "policy.schedule"),
  // @ts-expect-error: v1beta1 has no policy
  custom({ up: (source) => source.policy }),
];
conversion(backup, [link("v1beta1", "v1", shared)]);
conversion(template, [link("v1beta1", "v1", [...shared, under("spec.template", inSpec)])]);

conversion(backup, [
  link("v1beta1", "v1", [
    derive("v1beta1", "spec.suspend", (source) => source.spec?.policy?.keepLast === 0),
    // @ts-expect-error: the source is the other version
    derive("v1beta1", "spec.suspend", (source) => source.spec?.suspend),
    // @ts-expect-error: it is a boolean
    derive("v1beta1", "spec.suspend", (source) => source.metadata?.name),
  ]),
]);
