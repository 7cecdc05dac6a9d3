// The types of the requests that the core declares, by name.
import type { Change as GivenChange, Request, Response } from "../../pkg/flyby";
import type { Change } from "./files";

type NamesIn<Variants> = Variants extends unknown ? keyof Variants : never;
type Under<Variants, Name extends string> = Variants extends Record<Name, infer Value> ? Value : never;

export type RequestName = NamesIn<Request>;
export type FieldsOf<Name extends RequestName> = Under<Request, Name>;
export type ResponseTo<Name extends RequestName> = Under<Response, Name>;

/** Files as a request takes them. One that is shelved travels as its id. */
export const given = (changes: Iterable<Change>): GivenChange[] =>
  [...changes].map(([path, contents]) => [
    path,
    contents && ("source" in contents ? { shelved: { id: contents.id, size: contents.size } } : { held: contents }),
  ]);
