import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { sha256 } from "../../src/base/hash.ts";
import { github, repositoryOf } from "../../src/services/hubs/github.ts";
import { HF_PATH, host, published, safetensors, site } from "./hub.ts";

const [bytes, other] = [safetensors(1000), safetensors(1000, 2)];

describe("Hugging Face links", () => {
  const listing = (...paths) => ({ json: paths.map((path) => ({ type: "file", path })) });
  const routes = {
    [`${HF_PATH}/split/vae/my vae.safetensors`]: published(bytes),
    "/acme/demo/resolve/refs/pr/3/split/vae/my vae.safetensors": published(bytes),
    "/api/models/acme/demo/tree/main": listing("README.md", "old.ckpt", "split/vae/my vae.safetensors"),
    "/api/models/acme/demo/tree/main/split": listing("split/vae/my vae.safetensors"),
    "/api/models/acme/many/tree/main": listing("a.safetensors", "b.gguf"),
  };

  test.each([
    "https://huggingface.co/acme/demo/resolve/main/split/vae/my%20vae.safetensors?download=true",
    "https://huggingface.co/acme/demo/blob/main/split/vae/my vae.safetensors",
    "https://huggingface.co/acme/demo/blob/refs%2Fpr%2F3/split/vae/my%20vae.safetensors",
    "hf.co/acme/demo",
    "https://huggingface.co/acme/demo/tree/main/split/",
  ])("%s", async (url) => {
    const s = await site(routes);
    expect((await s.call("download_model", { url })).text).toContain("SHA-256 verified");
    expect(readFileSync(s.model("vae/my vae.safetensors"))).toEqual(bytes);
  });

  test("a repository of several models lists them", async () => {
    const reply = await (await site(routes)).call("download_model", { url: "huggingface.co/acme/many", folder: "vae" });
    expect([reply.isError, reply.text]).toEqual([true, expect.stringContaining('"a.safetensors", "b.gguf"')]);
  });
});

describe("Civitai's download limit", () => {
  const url = "https://civitai.com/api/download/models/7";
  async function counted(signedFor) {
    const stored = { bytes, cutAt: [200, 400] };
    let [links, uses] = [0, 0];
    const storage = await host({ "/signed": () => (++uses > signedFor ? { status: 403 } : stored) });
    const api = await host({
      "/api/download/models/7"() {
        [links, uses] = [links + 1, 0];
        return { redirect: `${storage.url}/signed` };
      },
    });
    const file = { name: "a.safetensors", downloadUrl: "/api/download/models/7", hashes: { SHA256: sha256(bytes) } };
    api.routes["/api/v1/model-versions/7"] = { json: { model: { type: "LORA" }, files: [file] } };
    const s = await site({}, { COMFYUI_CIVITAI_URL: api.url, COMFYUI_DOWNLOAD_ALLOW_PRIVATE: "127.0.0.1" });
    return { ...s, links: () => links };
  }

  test("plans, a download and its resumes ask for the link once to look, and once to fetch", async () => {
    const s = await counted(Infinity);
    await s.call("download_model", { url, dry_run: true });
    await s.call("apply_manifest", { manifest: `models: [{url: "${url}", model_type: loras}]`, dry_run: true });
    await s.call("download_model", { url });
    expect([readFileSync(s.model("loras/a.safetensors")), s.links()]).toEqual([bytes, 2]);
  });

  test("a signed address that has expired is asked for anew", async () => {
    const s = await counted(2);
    await s.call("download_model", { url });
    expect([readFileSync(s.model("loras/a.safetensors")), s.links()]).toEqual([bytes, 3]);
  });
});

describe("Civitai links", () => {
  async function civitai(env = {}) {
    const api = await host({ "/one": { bytes, token: "civitai-secret" }, "/two": { bytes: other } });
    const file = (name, route, content, more) => ({
      ...{ name, type: "Model", downloadUrl: `${api.url}/${route}`, sizeKB: content.length / 1024 },
      ...{ hashes: { SHA256: sha256(content).toUpperCase() }, metadata: { format: "SafeTensor", fp: "fp16" }, ...more },
    });
    const pickle = file("ink.ckpt", "none", bytes, { primary: true, metadata: { format: "PickleTensor" } });
    const full = file("ink32.safetensors", "two", other, { metadata: { format: "SafeTensor", fp: "fp32" } });
    const old = file("ink_v1.safetensors", "two", other);
    const files = [pickle, file("ink.safetensors", "one", bytes), full];
    api.routes["/api/v1/models/5"] = { json: { type: "LORA", modelVersions: [{ files }, { files: [old] }] } };
    api.routes["/api/v1/model-versions/7"] = { json: { model: { type: "LORA" }, files } };
    api.routes["/api/v1/model-versions/8"] = { json: { model: { type: "LORA" }, files: [pickle] } };
    return site({}, { COMFYUI_CIVITAI_URL: api.url, CIVITAI_TOKEN: "civitai-secret", ...env });
  }

  test.each([
    ["https://civitai.com/models/5/ink-style", "ink", bytes],
    ["https://civitai.red/models/99?modelVersionId=7", "ink", bytes],
    ["https://civitai.com/api/download/models/7?type=Model&format=SafeTensor&fp=fp32", "ink32", other],
  ])("%s", async (url, name, content) => {
    const s = await civitai();
    expect((await s.call("download_model", { url })).text).toContain("SHA-256 verified");
    expect(readFileSync(s.model(`loras/${name}.safetensors`))).toEqual(content);
  });

  test("a model's page gives the version that has the file asked for", async () => {
    const s = await civitai();
    await s.call("download_model", { url: "https://civitai.com/models/5", filename: "ink_v1.safetensors" });
    expect(readFileSync(s.model("loras/ink_v1.safetensors"))).toEqual(other);
  });

  test("a token in the link is used and not repeated; a pickle is refused once its name is known", async () => {
    const s = await civitai({ CIVITAI_TOKEN: "" });
    const url = "https://civitai.com/api/download/models/7";
    expect((await s.call("download_model", { url })).text).toContain("CIVITAI_TOKEN");
    expect(JSON.stringify(await s.call("download_model", { url: `${url}?token=civitai-secret` }))).not.toContain(
      "secret",
    );
    expect((await s.call("download_model", { url: url.replace("7", "8"), filename: "a.safetensors" })).text).toContain(
      "pickle",
    );
    expect(s.onDisk()).toEqual(["ink.safetensors"]);
  });
});

describe("GitHub links", () => {
  test.each([
    "releases/download/v1/up.safetensors",
    "releases/tag/v1",
    "releases/latest",
    "releases/latest/download/up.safetensors",
  ])("%s", async (route) => {
    const api = await host({ "/asset": { bytes } });
    const asset = {
      name: "up.safetensors",
      digest: `sha256:${sha256(bytes)}`,
      browser_download_url: `${api.url}/asset`,
    };
    for (const release of ["tags/v1", "latest"])
      api.routes[`/repos/acme/demo/releases/${release}`] = { json: { assets: [{ name: "source.zip" }, asset] } };
    const s = await site({}, { COMFYUI_GITHUB_API_URL: api.url });
    const reply = await s.call("download_model", {
      url: `https://github.com/acme/demo/${route}`,
      folder: "upscale_models",
    });
    expect(reply.text).toContain("SHA-256 verified");
    expect(readFileSync(s.model("upscale_models/up.safetensors"))).toEqual(bytes);
  });

  test("a file's page leads to its content", async () => {
    const { url } = await github(new URL("https://github.com/a/b/blob/main/x/m.safetensors?plain=1"));
    expect(url.href).toBe("https://github.com/a/b/raw/main/x/m.safetensors");
  });

  test("a repository is recognised however it is written", () => {
    const ways = ["https://github.com/a/b.c.git", "github.com/a/b.c/tree/main", "git@github.com:a/b.c.git"];
    expect(ways.map(repositoryOf)).toEqual(["a/b.c", "a/b.c", "a/b.c"]);
    expect(["https://github.com.example/a/b", "github.com/a/..", "b"].filter(repositoryOf)).toEqual([]);
  });
});
