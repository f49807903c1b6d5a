import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { holdsCredential, isTypedSecret, shapedIn } from "../../src/base/credentials.ts";
import { MASK, redact, redactValue, rememberSecrets } from "../../src/base/secrets.ts";
import { loadSettings } from "../../src/base/settings.ts";
import { clip, quote } from "../../src/base/text.ts";
import { node, saved, setup } from "../runs/setup.ts";
import { scratchEnv } from "../support/easel.ts";

const random = (length) => "aB3dE7gH".repeat(30).slice(0, length);
const hex = (length) => "0f3a9c1e".repeat(30).slice(0, length);
const settingsWith = (env) => loadSettings(scratchEnv(undefined, env));

test("an input holds a credential by its name", () => {
  const are = `api_key apikey_override APIKey openrouter_key openRouterKey gemini_api_key FAL_KEY hf_token huggingface_token
    token access_token api_token AccessKeySecret client_secret password passwd cookie Authorization api密钥 3.api_key`;
  const areNot = `max_tokens max_new_tokens token_normalization t5xxl_erase_token caption_token tokenizer key cache_key
    ckpt_key_opt keyframes keyword keyscale passthrough high_pass mask author api_key_file api_key_env_var api_url`;
  expect(are.split(/\s+/).filter((name) => !holdsCredential(name))).toEqual([]);
  expect(areNot.split(/\s+/).filter(holdsCredential)).toEqual([]);
  expect(
    ["", "none", "YOUR_API_KEY_HERE", "OPENAI_API_KEY", "$KEY", "fal.txt", "sk-..."].filter(isTypedSecret),
  ).toEqual([]);
});

test.each([
  ["", `sk-or-v1-${hex(64)}`],
  ["", `sk-ant-api03-${random(40)}`],
  ["", `hf_${random(34)}`],
  ["", `xai-${random(80)}`],
  ["", `AIza${random(35)}`],
  ["", `${hex(8)}-0f3a-0f3a-0f3a-${hex(12)}:${hex(32)}`],
  ["Authorization: Bearer ", random(20)],
  ["https://example.invalid/a?x=1&api_key=", random(20)],
  ["https://discord.com/api/webhooks/12345/", random(60)],
  ["{'x-api-key': '", hex(32)],
])("a credential is known by its shape: %s%s", (before, secret) => {
  expect(redact(`use ${before}${secret} now`, settingsWith())).toBe(`use ${before}${MASK} now`);
});

test.each([
  "a secret garden, the key: golden, bearer of light, task-oriented-and-highly-detailed-illustration",
  `sha256 ${hex(64)} of ${crypto.randomUUID()}`,
  "sk-style-anime-lora-version-two-final",
  `sk_${random(30)}.safetensors`,
  `hf_${random(32)}.gguf`,
  "max_tokens=1234567890123456789",
  "https://civitai.com/api/download/models/12345?type=Model&format=SafeTensor",
])("no credential is seen in %s", (text) => {
  expect(shapedIn(text)).toEqual([]);
});

test("a secret is masked however it is quoted or cut short, and the rest stays", () => {
  const secrets = fc.stringMatching(/^[a-z]\d[A-Z][\w!"#&*+\\]{9,90}$/);
  const holds = (secret, width) => {
    const settings = settingsWith();
    rememberSecrets(settings, [secret]);
    const text = redact(`a ${quote(secret, width)} b ${clip(secret, width)} c`, settings);
    expect(text).toMatch(/^a "\[secret\]…?" b \[secret\]…? c$/);
    expect(redactValue({ seed: 1, list: [`=${secret}`] }, settings)).toEqual({ seed: 1, list: [`=${MASK}`] });
  };
  fc.assert(fc.property(secrets, fc.integer({ min: 10, max: 100 }), holds), { seed: 1, numRuns: 60 });
});

test.each(["workflows", "text-to-image", "image", "ComfyUI", "checkpoint"])(
  "the password %s leaves references whole, and is masked where it is given as one",
  async (password) => {
    const [plain, guarded] = [await setup(), await setup({ env: { COMFYUI_USER: "ann", COMFYUI_PASSWORD: password } })];
    const refs = async ({ call }) => {
      const { text, data } = await call("discover_workflows", { query: "saved text to image" });
      return `${text} ${JSON.stringify(data)}`.match(/(server|template|pack):[^\s"]+/g);
    };
    expect(await refs(guarded)).toEqual(await refs(plain));
    const { data } = await guarded.run();
    expect([data.workflow_ref, await Bun.file(data.image_refs[0].path).exists()]).toEqual([
      "server:workflows/text-to-image.json",
      true,
    ]);
    expect(redact(`wrong password: ${password}`, guarded.context.settings)).toBe(`wrong password: ${MASK}`);
  },
);

test("a word typed as a password is masked there, and not in the prompt", async () => {
  const { mock, runGraph } = await setup();
  mock.nodes.add("Hosted", { input: { required: { password: ["STRING"], prompt: ["STRING"] } }, output: ["IMAGE"] });
  const graph = { 1: node("Hosted", { password: "sunshine", prompt: "a cat in sunshine" }), 2: saved("1") };
  const { text, data } = await runGraph(graph, { dry_run: true });
  expect(text).toContain(`password="${MASK}" prompt="a cat in sunshine"`);
  expect(data.prompt[1].inputs).toEqual({ password: MASK, prompt: "a cat in sunshine" });
});
