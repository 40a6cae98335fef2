// What a client calls itself, for the person who decides its held call.
import { oneLine } from "../../core/base/text";
import { isRecord } from "../../core/json/raw";

const MAX_LENGTH = 60;

export function clientNameIn(info: unknown): string | undefined {
  if (!isRecord(info)) return undefined;
  const name = [info.title, info.name].find(
    (text): text is string => typeof text === "string" && text !== "",
  );
  return name && oneLine(name.replace(/\p{C}/gu, " "), MAX_LENGTH);
}
