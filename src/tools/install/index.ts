import envCheckpoint from "./env-checkpoint.ts";
import environment from "./environment.ts";
import findExtensions from "./find-extensions.ts";
import manageExtension from "./manage-extension.ts";
import process from "./process.ts";

export default [environment, envCheckpoint, findExtensions, manageExtension, process];
