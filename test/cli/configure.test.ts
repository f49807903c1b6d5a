import { expect, test } from "bun:test";
import { networkInterfaces } from "node:os";
import { SETTINGS } from "../../src/base/settings.ts";
import { en } from "../../src/cli/texts/en.ts";
import { textsFor } from "../../src/cli/texts/index.ts";
import { ru } from "../../src/cli/texts/ru.ts";
import { KEYS, scratchHome, standInComfy } from "../support/home.ts";
import { describeUnlessWine } from "../support/needs.ts";

const FILE = "settings/settings.env";
const COMFY = { "ComfyUI/custom_nodes/a.py": "", "ComfyUI/run.sh": "" };
const { enter, down, space, clear, interrupt } = KEYS;

test("--yes finds ComfyUI among the ports, sends it no secret to do so, and takes its folder", async () => {
  const home = scratchHome({ ...COMFY, [FILE]: "# mine\nCOMFY_API_KEY=key-for-comfy\n" });
  using other = standInComfy({ password: "x" });
  using comfy = standInComfy({ root: home.path("ComfyUI") });
  const { code } = await home.run(["configure", "--yes", "--ports", `${other.port},${comfy.port}`]);
  expect([code, other.credentials]).toEqual([0, [null]]);
  expect(home.read(FILE)).toBe(
    `# mine\nCOMFY_API_KEY=key-for-comfy\nCOMFYUI_SERVER_URL=${comfy.url}\nCOMFYUI_ROOT=${home.path("ComfyUI")}\n`,
  );
});

const hasIpv6 = Object.values(networkInterfaces()).some((addresses) =>
  addresses.some(({ address }) => address === "::1"),
);

test.if(hasIpv6)("a ComfyUI that listens on IPv6 only is found", async () => {
  const home = scratchHome();
  using comfy = standInComfy({ hostname: "::1" });
  await home.run(["configure", "--yes", "--ports", comfy.port]);
  expect(home.read(FILE)).toContain(`:${comfy.port}`);
});

test("--yes keeps an address whose server is down", async () => {
  using comfy = standInComfy();
  const stopped = standInComfy();
  await stopped.stop();
  const home = scratchHome({ [FILE]: `COMFYUI_SERVER_URL=${stopped.url}\n` });
  expect((await home.run(["configure", "--yes", "--ports", comfy.port])).stdout).toContain("does not answer");
  expect(home.settings().COMFYUI_SERVER_URL).toBe(stopped.url);
});

test("each answer has a flag, and secrets come from standard input or the environment", async () => {
  const home = scratchHome(COMFY);
  const flags = `--url box:8188/comfy/#tab --root ../ComfyUI --user ann --api-header Authorization --launch-script ~/ComfyUI/run.sh
    --models-dir models --output-dir out --upload-root in --tools core,-logs --max-spend 2.5 --allow-install yes
    --set COMFYUI_DOWNLOAD_MAX_GB=7 --stdin --from-env`;
  const { code, output } = await home.run(["configure", ...flags.split(/\s+/)], {
    stdin: "COMFYUI_PASSWORD=pass#word $1\r\n",
    env: { HF_TOKEN: "hf_secret" },
  });
  expect([code, output]).toEqual([0, expect.not.stringMatching(/pass#word|hf_secret/)]);
  const expected = {
    COMFYUI_SERVER_URL: "http://box:8188/comfy",
    COMFYUI_ROOT: home.path("ComfyUI"),
    COMFYUI_USER: "ann",
    COMFYUI_PASSWORD: "pass#word $1",
    COMFY_API_HEADER: "Authorization",
    COMFYUI_LAUNCH_SCRIPT: home.path("ComfyUI/run.sh"),
    COMFYUI_MODELS_DIR: home.path("project/models"),
    COMFYUI_OUTPUT_DIR: home.path("project/out"),
    COMFYUI_UPLOAD_ROOT: [home.path("project/in")],
    COMFYUI_TOOLS: ["core", "-logs"],
    COMFYUI_MAX_SPEND_USD: 2.5,
    COMFYUI_ALLOW_INSTALL: true,
    COMFYUI_DOWNLOAD_MAX_GB: 7,
    HF_TOKEN: "hf_secret",
  };
  const settings = home.settings();
  expect(Object.fromEntries(Object.keys(expected).map((name) => [name, settings[name]]))).toEqual(expected);
});

test.each([
  [["--max-spend", "1,5"], "must be a number"],
  [["--root", "."], "not ComfyUI's folder"],
  [["--tools", "cor"], "cor"],
  [["--set", "COMFYUI_URL=x"], "no setting COMFYUI_URL"],
  [["--set", "HF_TOKEN=hf_secret"], "--stdin"],
  [["--stdin"], "NAME=value"],
  [["--url", "http://ann:hf_secret@box"], "must not hold a password"],
  [["--url", "elsewhere:8188"], "COMFY_API_KEY: stored for the old address"],
])("%j is refused and nothing is stored", async (args, reason) => {
  const before = "COMFYUI_SERVER_URL=https://cloud.example\nCOMFY_API_KEY=key\n";
  const home = scratchHome({ [FILE]: before });
  const { code, stderr } = await home.run(["configure", "--output-dir", "out", ...args], { stdin: "hf_secret" });
  expect([code, stderr, home.read(FILE)]).toEqual([1, expect.stringContaining(reason), before]);
  expect(stderr).not.toContain("hf_secret");
});

test("a user without a password is pointed out", async () => {
  expect((await scratchHome().run(["configure", "--user", "ann"])).stdout).toContain("Only one of");
});

describeUnlessWine("terminal")("in a terminal", () => {
  test("every question reaches the file", async () => {
    const home = scratchHome({ ...COMFY, "Pictures/a": "", "Downloads/a": "" });
    using comfy = standInComfy({ root: home.path("ComfyUI"), password: "open sesame" });
    const { code, output } = await home.converse(
      ["configure", "--ports", comfy.port],
      [
        ["ComfyUI's address", clear, comfy.url, enter],
        ["User name", "ann", enter],
        ["Password", "open sesame", enter],
        ["API key for", "key-sesame", enter],
        ["Header that", enter],
        ["ComfyUI's folder", enter],
        ["upload pictures", space, enter],
        ["Dollars a day", clear, "lots", enter],
        ["must be a number", clear, "3", enter],
        ["install node packs", "y"],
        ["Anything else", down, down, space, down, space, enter],
        ["Hugging Face", "hf_secret", enter],
        ["Civitai", enter],
        ["Comfy Org", enter],
        ["Tools to offer", (down + space).repeat(4), enter],
      ],
    );
    expect([code, output]).toEqual([0, expect.not.stringMatching(/sesame|hf_secret/)]);
    expect(home.read(FILE).split("\n").slice(1, -1)).toEqual([
      `COMFYUI_SERVER_URL=${comfy.url}`,
      "COMFYUI_USER=ann",
      "COMFYUI_PASSWORD=open sesame",
      "COMFY_API_KEY=key-sesame",
      `COMFYUI_ROOT=${home.path("ComfyUI")}`,
      `COMFYUI_UPLOAD_ROOT=${home.path("Pictures")}`,
      "COMFYUI_MAX_SPEND_USD=3",
      "COMFYUI_ALLOW_INSTALL=true",
      "HF_TOKEN=hf_secret",
      "COMFYUI_TOOLS=core",
    ]);
  });

  test("Enter all the way allows nothing, here in Russian", async () => {
    const home = scratchHome({
      ".config/user-dirs.dirs": 'XDG_PICTURES_DIR="$HOME/Изображения"\n',
      "Изображения/a": "",
    });
    using comfy = standInComfy();
    const questions = [
      "Адрес ComfyUI",
      "Папка ComfyUI",
      "/Изображения",
      "долларов",
      "ставить пакеты",
      "что-нибудь ещё",
    ];
    const steps = [...questions.map((question) => [question, enter]), ["Сохранено"]];
    await home.converse(["configure", "--ports", comfy.port], steps, { env: { LANG: "ru_RU.UTF-8" } });
    const { COMFYUI_SERVER_URL, COMFYUI_UPLOAD_ROOT, COMFYUI_MAX_SPEND_USD, COMFYUI_ALLOW_INSTALL } = home.settings();
    expect([COMFYUI_SERVER_URL, COMFYUI_UPLOAD_ROOT, COMFYUI_MAX_SPEND_USD, COMFYUI_ALLOW_INSTALL]).toEqual([
      comfy.url,
      undefined,
      0,
      false,
    ]);
  });

  test("a key for another host is not sent to the new address", async () => {
    const home = scratchHome({ [FILE]: "COMFYUI_SERVER_URL=https://cloud.example\nCOMFY_API_KEY=key\n" });
    using comfy = standInComfy();
    const rest = ["old address", "ComfyUI's folder", "Dollars", "install node packs", "Anything else"];
    await home.converse(
      ["configure"],
      [["ComfyUI's address", clear, comfy.url, enter], ...rest.map((text) => [text, enter])],
    );
    expect([home.settings().COMFY_API_KEY, ...new Set(comfy.credentials)]).toEqual([undefined, null]);
  });

  test("Ctrl-C stores nothing", async () => {
    const home = scratchHome();
    using comfy = standInComfy();
    const steps = [
      ["ComfyUI's address", enter],
      ["ComfyUI's folder", interrupt],
    ];
    const { code } = await home.converse(["configure", "--ports", comfy.port], steps);
    expect([code, home.read(FILE)]).toEqual([1, undefined]);
  });
});

test("the language is the flag's, then the setting's, then the system's", () => {
  const { env, write } = scratchHome();
  expect(textsFor(undefined, { ...env, LC_ALL: "ru_RU" })).toBe(ru);
  expect(textsFor(undefined, { ...env, LANG: "de_DE" })).toBe(en);
  write(FILE, "COMFYUI_LANG=ru\n");
  expect(textsFor(undefined, env)).toBe(ru);
  expect(textsFor("en", env)).toBe(en);
});

test("every reason to refuse a value has Russian words", () => {
  for (const [name, { parse }] of Object.entries(SETTINGS)) {
    for (const value of ["я я", "http://a:b@c"]) {
      try {
        parse(value);
      } catch ({ message }) {
        expect(ru.relay(`${name} ${message}.`)).not.toContain(message);
      }
    }
  }
});
