// Whether a third party's node may call a service that charges. Only ComfyUI's own paid nodes say so themselves.
import { HOSTED_SERVICES, isCredentialName, wordsOf } from "../../base/credentials.ts";
import { choicesOf, type NodeDef } from "../../workflow/catalogue.ts";

const SERVICE = new RegExp(`\\b(${HOSTED_SERVICES}|chat gpt|dall e|eleven labs|gpt [3-9]|gpt image)\\b`);
const API = /(?<![A-Z])APIs?(?![a-z])|[a-z]Api(?![a-z])|(?<![A-Za-z])api(?![a-z])|API$/;
/** Their APIs are free, or on the user's own machine. */
const FREE = /ollama|lm.?studio|civitai|llama.?cpp/i;
const HOSTED_MODEL = /^([\w-]+\/)?(gpt-[3-9]|gpt-image|dall-e|claude-|gemini-|grok-)|^fal-ai\//;
const HOSTED_ADDRESS = /^https:\/\/(api\.|[^/]+\/(api\/)?v\d)/;
const MENTIONS_KEY = /\bAPI[ _-]?(key|token)|\b[A-Z]+_API_KEY\b/i;

/** Many keep their key in a file or a variable, so their names, choices and help are read as well as their inputs. */
export function mayBeHosted(type: string, def: NodeDef): boolean {
  const specs = Object.entries({ ...def.input.required, ...def.input.optional });
  // A hidden input asks for the key by its type, under any name.
  const inputs = [...specs, ...Object.entries(def.input.hidden ?? {})].flatMap(([name, spec]) => [
    name,
    [spec].flat()[0],
  ]);
  if (inputs.some((word) => typeof word === "string" && isCredentialName(word))) return true;

  const names = [type, def.display_name, def.category, def.python_module].map((name) => name ?? "");
  if (names.some((name) => SERVICE.test(wordsOf(name)))) return true;
  if (names.some((name) => FREE.test(name))) return false;
  return (
    names.some((name) => API.test(name)) ||
    MENTIONS_KEY.test(def.description ?? "") ||
    specs.some(
      ([, spec]) =>
        Array.isArray(spec) &&
        (HOSTED_ADDRESS.test(`${spec[1]?.default}`) ||
          [spec[1]?.default, ...(choicesOf(spec) ?? [])].some((choice) => isHostedModel(choice))),
    )
  );
}

function isHostedModel(choice: unknown): boolean {
  return typeof choice === "string" && HOSTED_MODEL.test(choice) && !/\.[a-z]{2,11}$/.test(choice);
}
