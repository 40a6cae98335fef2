import { z } from "zod";

/** Fields as their reader last saw them. Null: there was no such item. */
export type Expected = Readonly<Record<string, unknown>> | null;

/** Stands in `expected` for a secret, which cannot be read back. */
export const fingerprint = z
  .string()
  .describe("Changes when the secret is replaced, and tells nothing of it.");

type Expecting<Shape extends z.ZodRawShape> = z.ZodObject<
  Shape & { expected: z.ZodOptional<z.ZodType<Expected, Expected>> },
  z.core.$strict
>;

/** The body of an edit, which can say what it expects of these fields. `edited-items.ts` reads them. */
export function expecting<Shape extends z.ZodRawShape>(
  body: z.ZodObject<Shape, z.core.$strict>,
  fields: readonly string[] = Object.keys(body.shape),
): Expecting<Shape> {
  const expected = z
    .strictObject(Object.fromEntries(fields.map((field) => [field, z.unknown().optional()])))
    .nullable()
    .optional()
    .describe(
      "Fields as you last read them: if one has changed since, nothing is saved. With {}, the item only has to exist; with null, it must not.",
    );
  return body.extend({ expected }) as unknown as Expecting<Shape>;
}

type Patch<Shape extends z.ZodRawShape> = {
  [Field in keyof Shape]: z.ZodOptional<
    Shape[Field] extends z.ZodDefault<infer Inner> ? Inner : Shape[Field]
  >;
};

/** Every field optional and without its default, which `partial` would still fill in. */
export function patchOf<Shape extends z.ZodRawShape>(
  whole: z.ZodObject<Shape, z.core.$strict>,
): z.ZodObject<Patch<Shape>, z.core.$strict> {
  const fields = Object.entries(whole.shape).map(([field, schema]) => [
    field,
    z.optional(schema instanceof z.ZodDefault ? schema.unwrap() : schema),
  ]);
  return z.strictObject(Object.fromEntries(fields) as Patch<Shape>);
}
