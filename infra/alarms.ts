import { Duration } from "aws-cdk-lib";
import { Alarm, Metric, TreatMissingData } from "aws-cdk-lib/aws-cloudwatch";
import { SnsAction } from "aws-cdk-lib/aws-cloudwatch-actions";
import type { IFunction } from "aws-cdk-lib/aws-lambda";
import type { ITopic } from "aws-cdk-lib/aws-sns";
import type { Construct } from "constructs";

export const METRICS_NAMESPACE = "crdshift";

export interface ConversionAlarms {
  readonly failures: Alarm;
  readonly refusals: Alarm;
  readonly errors: Alarm;
  readonly throttles: Alarm;
}

/** Each alarm starts at the first event, since one failed call restarts a whole cache fill. */
export function createAlarms(scope: Construct, handler: IFunction, topic: ITopic | undefined): ConversionAlarms {
  const alarm = (namespace: string, metricName: string, alarmDescription: string): Alarm => {
    const dimensionsMap = { FunctionName: handler.functionName };
    const created = new Alarm(scope, `${metricName}Alarm`, {
      metric: new Metric({ namespace, metricName, dimensionsMap, statistic: "Sum", period: Duration.minutes(5) }),
      alarmDescription,
      threshold: 1,
      evaluationPeriods: 1,
      treatMissingData: TreatMissingData.NOT_BREACHING,
    });
    if (topic) {
      created.addAlarmAction(new SnsAction(topic));
      created.addOkAction(new SnsAction(topic));
    }
    return created;
  };
  return {
    failures: alarm(
      METRICS_NAMESPACE,
      "Failures",
      "An object did not convert, which stalls every LIST and WATCH of that version. The function's log names it.",
    ),
    refusals: alarm(
      METRICS_NAMESPACE,
      "Refusals",
      "A caller had the wrong secret path or address. If it is a cluster, none of its objects convert. The function's log has the address.",
    ),
    errors: alarm("AWS/Lambda", "Errors", "The conversion function crashed or timed out. See its log."),
    throttles: alarm(
      "AWS/Lambda",
      "Throttles",
      "Conversion calls were throttled, and each one can restart a cache fill. Lambda admits ten calls a second for each unit of concurrency: raise that limit.",
    ),
  };
}
