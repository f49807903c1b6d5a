import { describeInstallers, localInstall, published, TORCH } from "../support/install.ts";
import { DECLINES, outline, snapshots } from "../support/replies.ts";

const manage = ({ call }, action, id = "kit") => call("manage_extension", { action, id });

describeInstallers("with Python", () => {
  const withKit = (requirement, options) =>
    localInstall({
      wheels: [{ name: "tint", version: "1.0" }, TORCH, { name: "torch", version: "1.0" }],
      packs: [
        published("kit", {
          "1.0.0": { "requirements.txt": requirement },
          "2.0.0": { "requirements.txt": requirement },
        }),
      ],
      ...options,
    });

  snapshots({
    "install, update and repair": async () => {
      const local = await withKit("tint");
      return [
        await manage(local, "install", "kit@1.0.0"),
        await manage(local, "update"),
        await manage(local, "repair"),
      ];
    },
    "nobody can be asked": async () =>
      manage(await withKit("tint", { caller: { approve: async () => "unreachable" } }), "install"),
    declined: async () => manage(await withKit("tint", { caller: DECLINES }), "install"),
    "PyTorch would move": async () => outline(await manage(await withKit("torch==1.0"), "install"), 1),
  });
});
