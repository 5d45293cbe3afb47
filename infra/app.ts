import { functionsApp } from "crdshift/cdk";

// Options go here, for all functions under `defaults` or for one under `functions`: see docs/deploy-lambda.md.
functionsApp();
