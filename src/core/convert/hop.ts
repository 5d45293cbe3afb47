import type { JsonObject } from "../json/value.ts";
import { withDerived } from "../mapping/mapper.ts";
import { capture, withEmptyAnnotations } from "../preserve/capture.ts";
import { existedIn, type Witnesses } from "../preserve/deleted-parents.ts";
import type { Direction, Steps } from "../preserve/direction.ts";
import { runDirection } from "../preserve/direction.ts";
import { type Restored, restore } from "../preserve/restore.ts";
import type { PatchStore } from "../preserve/stored/store.ts";
import { withoutDropped } from "./discard/discarder.ts";
import { claimsBelowIn } from "./field-managers.ts";
import type { Model } from "./model.ts";
import type { Reporter } from "./reporter.ts";

/** What all hops of one conversion share. */
export interface Trip {
  readonly model: Model;
  /** The version that was asked for. */
  readonly destination: string;
  readonly store: PatchStore;
  readonly report: Reporter;
  /** False if hidden fields are dropped instead of being stored. */
  readonly preserve: boolean;
}

/** An object between two hops. */
export interface Stop {
  readonly object: JsonObject;
  readonly existedEarlier?: Witnesses["existedEarlier"];
}

/** Restores into `converted` what was hidden when the object last came the other way. */
function* restoreHidden(
  reverse: Direction,
  sent: Stop,
  converted: JsonObject,
  trip: Trip,
): Steps<Restored | undefined> {
  const { patches, nowVisible, ofOtherObjects, dropped } = trip.store.take(reverse);
  trip.report.dropped(dropped);
  trip.report.restored(reverse, ofOtherObjects, () => "otherObject");
  if (patches.length === 0) return undefined;
  const claimsBelow = claimsBelowIn(trip.model, reverse, sent.object);
  const input = { target: sent.object, roundTrip: converted, patches, nowVisible, existedEarlier: sent.existedEarlier };
  const restored = yield* restore(reverse, { ...input, claimsBelow });
  trip.report.merged({ ...restored, direction: reverse, patches, nowVisible });
  trip.report.restored(reverse, patches, (patch) => restored.decisions.get(patch)?.outcome ?? "itemGone");
  return restored;
}

/** Takes an object across one link: converts it, restores what was hidden in it, and captures what is hidden now. */
export function* hop(direction: Direction, sent: Stop, trip: Trip): Steps<Stop> {
  const { store, report } = trip;
  // The object itself holds these fields. Such entries came from a copied manifest, or round a cycle of external links.
  store.forget(direction);
  const converted = yield* runDirection(direction, sent.object);
  const { reverse } = direction;
  if (reverse === undefined) return { object: converted };

  const restored = store.isEmpty ? undefined : yield* restoreHidden(reverse, sent, converted, trip);
  // A restored item lacks its derived fields, and an earlier release may have preserved one.
  const object = restored ? withDerived(direction.table, sent.object, restored.object) : converted;

  if (trip.preserve || report.wantsHidden) {
    const crossing = { source: sent.object, converted, target: object };
    const { source, target, dropped } = yield* withoutDropped(trip.model, direction, trip.destination, crossing);
    const input = {
      source: direction.withNormalSpellings(source),
      target,
      dropped,
      converted: source === sent.object ? converted : undefined,
      roundTrip: target === restored?.object ? restored.reconverted : undefined,
    };
    const hidden = withEmptyAnnotations(yield* capture(direction, input), input);
    report.hidden(direction, hidden);
    if (trip.preserve) store.add(direction, hidden);
  }
  return { object, existedEarlier: existedIn(sent.object, reverse, sent.existedEarlier) };
}
