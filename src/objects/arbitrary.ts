import { Arbitrary, type Random as FastCheckRandom, Stream, Value } from "fast-check";
import { parsePath } from "../core/json/path.ts";
import { isObject, type JsonObject } from "../core/json/value.ts";
import { ObjectGenerator } from "./generator.ts";
import { Random } from "./random.ts";
import { countFaults } from "./shape.ts";
import { shrinkObject } from "./shrink.ts";

export interface ObjectOptions {
  /** Parts of objects, as server-side apply sends them: required fields, list keys and metadata may be missing. */
  readonly partial?: boolean;
  /** Paths that objects should often have, beside those at which the CRD's versions differ. */
  readonly focus?: readonly string[];
}

class ObjectArbitrary extends Arbitrary<JsonObject> {
  private readonly generator: ObjectGenerator;
  private readonly partial: boolean;

  constructor(generator: ObjectGenerator, partial: boolean) {
    super();
    this.generator = generator;
    this.partial = partial;
  }

  generate(source: FastCheckRandom): Value<JsonObject> {
    return new Value(this.generator.object(new Random(source.nextInt()), this.partial), undefined);
  }

  canShrinkWithoutContext(value: unknown): value is JsonObject {
    return isObject(value) && countFaults(this.generator.shape, value, this.partial) === 0;
  }

  shrink(value: JsonObject): Stream<Value<JsonObject>> {
    const smaller = shrinkObject(this.generator.shape, value, this.partial);
    return new Stream(smaller).map((less) => new Value(less, undefined));
  }
}

/**
 * A fast-check arbitrary of one version's objects, valid by its schema apart from CEL rules.
 * `manifest` is a parsed CustomResourceDefinition, or the value of `defineCrd`.
 *
 * @example
 * fc.assert(fc.property(objects(manifest, "v1"), (user) => users.convert(user, "v3").spec?.pass === undefined));
 */
export function objects(manifest: object, version: string, options: ObjectOptions = {}): Arbitrary<JsonObject> {
  const focus = options.focus?.map((path) => ({ path: parsePath(path) }));
  return new ObjectArbitrary(new ObjectGenerator(manifest, version, focus), options.partial ?? false);
}
