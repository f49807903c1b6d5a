// ComfyUI's API spoken bare, without our client, for tests of the mock and of the real server.

import { parseJson, stringifyJson } from "../../src/base/json.ts";
import { later } from "./scratch.ts";
import { until } from "./until.ts";

export function wire(url, headers = {}) {
  async function send(method, path, body = undefined) {
    const plain = body === undefined || typeof body === "string" || body instanceof FormData;
    const response = await fetch(url + path, { method, headers, body: plain ? body : stringifyJson(body) });
    const bytes = await response.bytes();
    const text = new TextDecoder().decode(bytes);
    const isJson = text && response.headers.get("content-type")?.includes("json");
    return { status: response.status, bytes, body: isJson ? parseJson(text) : text };
  }
  const get = (path) => send("GET", path);
  const post = (path, body) => send("POST", path, body);
  const finished = (id) => until(async () => (await get(`/history/${id}`)).body[id]);

  return {
    send,
    get,
    post,
    finished,
    view: (file) => get(`/view?${new URLSearchParams(file)}`),
    /** Submits a graph and gives its history entry. */
    async run(prompt, more = {}) {
      const { status, body } = await post("/prompt", { prompt, ...more });
      if (status !== 200) throw new Error(`Refused: ${stringifyJson(body)}`);
      return finished(body.prompt_id);
    },
    upload(name, content, fields = {}) {
      const form = new FormData();
      form.set("image", new File([content], name));
      for (const [key, value] of Object.entries(fields)) form.set(key, value);
      return post("/api/upload/image", form);
    },
    /** An open socket. `frames` fills with `{type, data}`; a binary frame's type is its number. */
    async listen(clientId, query = "") {
      const socket = new WebSocket(`${url.replace("http", "ws")}/ws?clientId=${clientId}${query}`, { headers });
      const frames = [];
      socket.onmessage = ({ data }) =>
        frames.push(typeof data === "string" ? parseJson(data) : { type: data.readUInt32BE(0), data });
      await new Promise((resolve, reject) => Object.assign(socket, { onopen: resolve, onerror: reject }));
      later(() => socket.close());
      const ended = (id) => until(() => frames.find(({ data }) => data.node === null && data.prompt_id === id));
      return { socket, frames, ended };
    },
  };
}

export function node(class_type, inputs) {
  return { class_type, inputs };
}

/** Saves one flat picture, and needs no model. */
export function flatImage(inputs = {}, filename_prefix = "ComfyUI") {
  return {
    1: node("EmptyImage", { width: 32, height: 16, batch_size: 1, color: 0x336699, ...inputs }),
    2: node("SaveImage", { images: ["1", 0], filename_prefix }),
  };
}

/** For the mock's checkpoint. */
export function textToImage({ text = "a lake", seed = 1, steps = 2, width = 64, height = 48, batch_size = 1 } = {}) {
  const sampling = { seed, steps, cfg: 7, sampler_name: "euler", scheduler: "normal", denoise: 1 };
  return {
    3: node("KSampler", {
      model: ["4", 0],
      positive: ["6", 0],
      negative: ["7", 0],
      latent_image: ["5", 0],
      ...sampling,
    }),
    4: node("CheckpointLoaderSimple", { ckpt_name: "v1-5-pruned-emaonly-fp16.safetensors" }),
    5: node("EmptyLatentImage", { width, height, batch_size }),
    6: node("CLIPTextEncode", { text, clip: ["4", 1] }),
    7: node("CLIPTextEncode", { text: "blurry", clip: ["4", 1] }),
    8: node("VAEDecode", { samples: ["3", 0], vae: ["4", 2] }),
    9: node("SaveImage", { images: ["8", 0], filename_prefix: "ComfyUI" }),
  };
}
