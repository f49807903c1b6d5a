// A form as a request's body, read from its files as it is sent. `fetch` would first read them whole, twice over.

export interface StreamedBody {
  headers: Record<string, string>;
  stream: AsyncIterable<Uint8Array>;
}

/** As browsers write a field's or a file's name. */
const quoted = (name: string): string => `"${name.replace(/["\r\n]/g, encodeURIComponent)}"`;

async function* bytesOf(parts: Blob[]): AsyncIterable<Uint8Array> {
  for (const part of parts) yield* part.stream();
}

export function multipart(form: FormData): StreamedBody {
  const boundary = crypto.randomUUID();
  const parts: (string | Blob)[] = [];
  form.forEach((value: string | File, name: string) => {
    const file =
      typeof value === "string"
        ? ""
        : `; filename=${quoted(value.name)}\r\nContent-Type: ${value.type || "application/octet-stream"}`;
    parts.push(`--${boundary}\r\nContent-Disposition: form-data; name=${quoted(name)}${file}\r\n\r\n`, value, "\r\n");
  });
  const blobs = [...parts, `--${boundary}--\r\n`].map((part) => (typeof part === "string" ? new Blob([part]) : part));
  const length = blobs.reduce((sum, { size }) => sum + size, 0);
  return {
    headers: { "content-type": `multipart/form-data; boundary=${boundary}`, "content-length": `${length}` },
    stream: bytesOf(blobs),
  };
}
