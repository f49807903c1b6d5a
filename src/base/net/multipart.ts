// A form as a request's body, read from its file as it is sent. `fetch` would first read that whole, twice over.
import type { Content } from "../runtime/file-content.ts";

export interface StreamedBody {
  headers: Record<string, string>;
  stream: AsyncIterable<Uint8Array>;
}

/** As browsers write a field's or a file's name. */
const quoted = (name: string): string => `"${name.replace(/["\r\n]/g, encodeURIComponent)}"`;

async function* bytesOf(parts: Content[]): AsyncIterable<Uint8Array> {
  for (const part of parts) yield* part.stream();
}

/** `file` is sent in place of the one in the form, which can hold nothing but a `Blob`. */
export function multipart(form: FormData, file?: Content): StreamedBody {
  const boundary = crypto.randomUUID();
  const parts: (string | Content)[] = [];
  form.forEach((value: string | File, name: string) => {
    const heading = `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(name)}`;
    if (typeof value === "string") parts.push(`${heading}\r\n\r\n${value}\r\n`);
    else {
      const type = file?.type || "application/octet-stream";
      parts.push(`${heading}; filename=${quoted(value.name)}\r\nContent-Type: ${type}\r\n\r\n`, file ?? value, "\r\n");
    }
  });
  const blobs = [...parts, `--${boundary}--\r\n`].map((part) => (typeof part === "string" ? new Blob([part]) : part));
  const length = blobs.reduce((sum, { size }) => sum + size, 0);
  return {
    headers: { "content-type": `multipart/form-data; boundary=${boundary}`, "content-length": `${length}` },
    stream: bytesOf(blobs),
  };
}
