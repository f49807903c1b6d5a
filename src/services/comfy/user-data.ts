// The routes for a user's saved files, and the two things that break them: several users, and a proxy that decodes paths.
import { Refusal } from "../../base/errors.ts";
import { HttpError, ifFound } from "../../base/net/errors.ts";
import { listSome, quote } from "../../base/text.ts";
import type { Http } from "./http.ts";

/** The path is one URL segment, and the server decodes it a second time if a `%` is left. */
export function userRoute(path: string): string {
  return `/api/userdata/${encodeURIComponent(path.replaceAll("%", "%25"))}`;
}

/** Such a proxy turns that one segment into several, which match no route. */
export function decodingProxy(symptom: string): Refusal {
  return new Refusal("server_error", `${symptom} A proxy in front of it must pass %2F in paths unchanged.`);
}

/** A `--multi-user` server answers a bare 500 to anything but a user's full id, so a name is looked up then. */
export async function asUser<T>(http: Http, request: () => Promise<T>): Promise<T> {
  const { headers, userId } = http.server;
  const sent = headers["comfy-user"];
  try {
    return await request();
  } catch (error) {
    if (!(error instanceof HttpError && error.status === 500)) throw error;
    const { users } = (await ifFound(http.json<{ users?: Record<string, string> }>("/api/users"))) ?? {};
    if (!users || Object.hasOwn(users, sent ?? "default")) throw error;
    headers["comfy-user"] = idOf(userId, users);
    return request();
  }
}

function idOf(given: string | undefined, users: Record<string, string>): string {
  const named = (isSame: (name: string) => boolean): string[] =>
    Object.keys(users).filter((id) => isSame(users[id] as string));
  const exact = named((name) => name === given);
  const [id, ...others] = exact.length ? exact : named((name) => name.toLowerCase() === given?.toLowerCase());
  if (id && others.length === 0) return id;
  const names = listSome(Object.values(users).map((name) => quote(name))) || "it has none yet; add one in its editor";
  const fault = given ? `, and ${quote(given)} is not exactly one of them` : "";
  throw new Refusal("bad_setting", `This ComfyUI has several users${fault}. Set COMFYUI_USER_ID to a name: ${names}.`);
}
