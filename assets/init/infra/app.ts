import { functionsApp } from "crdshift/cdk";

// Each folder in functions/ has a stack, crdshift-<name>. The context "function" of cdk.json chooses among them.
// Each deploy gets a URL of its own, and changes no cluster until you run "crdshift wire".
functionsApp();
