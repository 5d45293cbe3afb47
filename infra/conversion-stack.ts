import { Stack, type StackProps } from "aws-cdk-lib";
import type { Construct } from "constructs";
import { ConversionFunction } from "./conversion-function.ts";
import type { ConversionFunctionProps } from "./props.ts";

export interface ConversionStackProps extends ConversionFunctionProps, StackProps {}

/**
 * A stack of one function, whose Lambda function has the stack's name.
 *
 * Leave `terminationProtection` off until it is deployed. The CDK turns that on before it creates a stack, and then cannot
 * replace a stack whose first deploy failed.
 *
 * @example
 * new ConversionStack(new App(), "crdshift-users", { function: "functions/users", env: { region: "eu-west-1" } });
 */
export class ConversionStack extends Stack {
  readonly conversionFunction: ConversionFunction;

  constructor(scope: Construct, id: string, props: ConversionStackProps) {
    super(scope, id, {
      ...props,
      description: props.description ?? "A conversion webhook that Kubernetes clusters depend on (crdshift)",
    });
    this.conversionFunction = new ConversionFunction(this, "Webhook", {
      ...props,
      functionName: props.functionName ?? this.stackName,
      outputPrefix: props.outputPrefix ?? "",
    });
  }
}
