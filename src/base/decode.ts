// Bytes become text here: in the encoding that a byte-order mark names, and otherwise as UTF-8. Nothing is guessed.
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { Refusal } from "./errors.ts";

/** Takes a file's bytes in order. Pass `isLast` false for each piece but the last. The mark is not part of the text. */
export function decoderOf(what: string): (bytes: Uint8Array, isLast?: boolean) => string {
  let decoder: TextDecoder | undefined;
  return (bytes, isLast = true) => {
    decoder ??= new TextDecoder((getBOMEncoding(bytes) ?? "utf-8") as "utf-8", { fatal: true });
    try {
      return decoder.decode(bytes, { stream: !isLast });
    } catch {
      const encoding = decoder.encoding.toUpperCase();
      throw new Refusal("invalid_file", `${what} is not valid ${encoding} text. Save it as UTF-8 and try again.`);
    }
  };
}

/** For a stranger's file of which only the ASCII matters. Bytes that are not valid become U+FFFD. */
export function decodeLoosely(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

/** `what` names the bytes in a refusal, such as a file's path. */
export function decodeText(bytes: Uint8Array, what: string): string {
  return decoderOf(what)(bytes);
}
