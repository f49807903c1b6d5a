import { snapshots } from "../support/replies.ts";
import { once } from "./setup.ts";

snapshots({
  "environment: no local install": () => once("environment"),
  "env_checkpoint: no local install": () => once("env_checkpoint"),
});
