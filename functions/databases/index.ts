import { conversion, enumMap, link, move } from "crdshift";
import { xDatabase } from "./xdatabase.gen.ts";

// One set of rules converts the composite, XDatabase, and its claim, Database.
export const databases = conversion(xDatabase, [
  link("v1alpha1", "v1", [
    move("spec.parameters.engine", "spec.engine", enumMap({ postgres: "PostgreSQL", mysql: "MySQL" })),
    move("spec.parameters.storageGB", "spec.storage.gigabytes"),
    move("status.address", "status.endpoint"),
  ]),
]);

export default [databases];
