// The Linux executable holds few locales, and a call that names another one kills it.
import { expect, test } from "bun:test";
import { join } from "node:path";
import { LOCALES, ROOT } from "../../scripts/build.ts";

const NAMED_LOCALE = /(?:toLocale\w+\(|Intl\.\w+\(|localeCompare\([^;\n]*?, )\[?"([a-z]{2,3})(?:-[\w-]+)?"/g;

test("neither our code nor a library's names a locale that was left out", async () => {
  const { outputs } = await Bun.build({ entrypoints: [join(ROOT, "src/main.ts")], target: "bun" });
  const named = [...(await outputs[0].text()).matchAll(NAMED_LOCALE)].map(([, locale]) => locale);
  expect(named).toContain("en");
  expect(named.filter((locale) => !LOCALES.includes(locale))).toEqual([]);
});
