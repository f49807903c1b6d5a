// Hugging Face, Civitai, the Comfy Registry and OSV as one server on loopback, which answers with full pages.
import { zipSync } from "fflate";
import { Hono } from "hono";
import { times } from "./measure.ts";
import type { Env } from "./stage.ts";

const MODEL = Buffer.concat([Buffer.from([2, 0, 0, 0, 0, 0, 0, 0]), Buffer.from("{}"), Buffer.alloc(100_000)]);

/** At scale 1: 200 files in each repository, 30 versions of each model, and a node pack of 2,000 files. */
export function outsideServices(scale: number): Env {
  const repository = (id: string) => ({
    id,
    tags: ["lora"],
    siblings: times(200 * scale, (n) => ({ rfilename: `ink-${n}.safetensors`, size: 1e8 })),
  });
  const version = (id: number) => ({
    id,
    baseModel: "SDXL 1.0",
    description: "text ".repeat(1000),
    files: [{ id, name: `ink-${id}.safetensors`, type: "Model", sizeKB: 1e5 }],
  });
  const source = new TextEncoder().encode("pass\n".repeat(2000));
  const archive = zipSync(Object.fromEntries(times(2000 * scale, (n) => [`part${n % 40}/file${n}.py`, source])));
  const pack = (id: string) => ({ id, description: "Nodes", latest_version: { version: "1.0.0" } });

  const app = new Hono()
    .get("/api/models", (c) => c.json(times(50, (n) => repository(`acme/ink-${n}`))))
    .get("/api/models/:owner/:name", (c) => c.json(repository(`acme/${c.req.param("name")}`)))
    .get("/api/v1/models", (c) =>
      c.json({
        items: times(50, (id) => ({ id, name: "Ink", type: "LORA", modelVersions: times(30 * scale, version) })),
      }),
    )
    .get("/acme/ink/resolve/main/:file", () => new Response(MODEL))
    .get("/nodes/search", (c) => c.json({ nodes: times(10, (n) => pack(`found${n}`)) }))
    .get("/nodes/:id", (c) => c.json(pack(c.req.param("id"))))
    .get("/nodes/:id/versions", (c) => c.json([{ version: "1.0.0", downloadUrl: `${url}/node.zip` }]))
    .get("/node.zip", () => new Response(archive))
    .post("/v1/querybatch", async (c) =>
      c.json({ results: (await c.req.json<{ queries: object[] }>()).queries.map(() => ({})) }),
    );
  const url: string = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: app.fetch }).url.origin;
  return { HF_ENDPOINT: url, COMFYUI_CIVITAI_URL: url, COMFYUI_REGISTRY_URL: url, COMFYUI_OSV_URL: url };
}
