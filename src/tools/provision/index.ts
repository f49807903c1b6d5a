import applyManifest from "./apply-manifest.ts";
import downloadModel from "./download-model.ts";
import listPacks from "./list-packs.ts";

export default [listPacks, applyManifest, downloadModel];
