import { Refusal } from "../../base/errors.ts";
import type { Http } from "./http.ts";

/** A smaller file is sent sooner than the question is answered. */
const WORTH_ASKING_BYTES = 1_000_000;

/** Whether the server says that it takes nothing this large. An old one, or a proxy, says so only once it is sent. */
export async function isTooLarge(bytes: number, http: Http): Promise<boolean> {
  if (bytes < WORTH_ASKING_BYTES || http.server.dialect !== "comfyui") return false;
  try {
    const features = await http.json<{ max_upload_size?: number } | undefined>("/api/features");
    return bytes > (features?.max_upload_size || Infinity);
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}
