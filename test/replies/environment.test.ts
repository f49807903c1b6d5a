import { describeInstallers, localInstall, published } from "../support/install.ts";
import { snapshots } from "../support/replies.ts";
import { later } from "../support/scratch.ts";

const WHEELS = [{ name: "tint", version: "1.0" }];
const PACKS = [published("kit", { "1.0.0": { "requirements.txt": "tint" } })];
const install = (options) => localInstall({ wheels: WHEELS, packs: PACKS, ...options });
const environment = async (args, options) => (await install(options)).call("environment", args);

/** An OSV that has one advisory against every package. */
function osv() {
  const advisory = { id: "GHSA-test", summary: "Loads untrusted files" };
  const fetch = async (request) =>
    Response.json(
      request.method === "GET"
        ? advisory
        : { results: (await request.json()).queries.map(() => ({ vulns: [advisory] })) },
    );
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });
  later(() => server.stop(true));
  return server.url.origin;
}

describeInstallers("with Python", () => {
  snapshots({
    "environment: describe": () => environment({}),
    "environment: a query": () => environment({ query: "torch" }),
    "environment: a plan for packages": () => environment({ action: "plan", packages: ["tint"] }),
    "environment: a plan for a node pack": () => environment({ action: "plan", id: "kit" }),
    "environment: audit": () => environment({ action: "audit" }, { env: { COMFYUI_OSV_URL: osv() } }),
    "env_checkpoint: none yet, create, list, restore and delete": async () => {
      const { call } = await install();
      const act = (action, more) => call("env_checkpoint", { action, ...more });
      const replies = [await act("list"), await act("create", { label: "good" }), await act("list")];
      await call("manage_extension", { action: "install", id: "kit" });
      for (const action of ["restore", "restore", "delete", "restore"]) replies.push(await act(action, { id: "good" }));
      return replies;
    },
  });
});
