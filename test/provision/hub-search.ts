// The search routes of Hugging Face and Civitai, with the paging and limits that they document.
import { sha256 } from "../../src/base/hash.ts";
import { published, safetensors } from "./hub.ts";

/** Each repository has an `id`, `files` (paths), and any of the hub's own fields. */
export function huggingFaceRoutes(repositories) {
  const bytes = safetensors(1000);
  const routes = {
    "/api/models"(query) {
      const words = (query.get("search") ?? "").toLowerCase().split(" ");
      const found = repositories.filter(
        ({ id, tags = [] }) =>
          words.every((word) => id.toLowerCase().includes(word)) &&
          query.getAll("filter").every((tag) => tags.includes(tag)),
      );
      const start = Number(query.get("cursor"));
      const end = start + Number(query.get("limit") ?? 1000);
      const json = found.slice(start, end).map(({ id, files, ...rest }) => {
        const all = { ...rest, siblings: files.map((rfilename) => ({ rfilename })) };
        return { id, ...Object.fromEntries(query.getAll("expand").map((field) => [field, all[field]])) };
      });
      query.set("cursor", end);
      return {
        json,
        headers: end < found.length ? { link: `<https://hub.invalid/api/models?${query}>; rel="next"` } : {},
      };
    },
  };
  for (const { files, ...repository } of repositories) {
    routes[`/api/models/${repository.id}`] = (query) => ({
      json: {
        ...repository,
        siblings: files.map((rfilename) => ({ rfilename, ...(query.has("blobs") && { size: bytes.length }) })),
      },
    });
    for (const file of files) routes[`/${repository.id}/resolve/main/${file}`] = published(bytes);
  }
  return routes;
}

const MODEL_TYPES =
  /^(Checkpoint|TextualInversion|Hypernetwork|LORA|LoCon|DoRA|Controlnet|Upscaler|VAE|UNet|TextEncoder|CLIP|CLIPVision)$/;

/** Each model has a `name`, a `type` and `versions`, whose `files` are names or `{name, type}`. Ids count from 1, 10 and 100. */
export function civitaiRoutes(given) {
  const routes = {};
  let [versionId, fileId] = [10, 100];
  const models = given.map(({ versions, ...model }, at) => {
    const modelVersions = versions.map(({ files: named, ...rest }) => {
      const id = versionId++;
      const contents = new Map();
      const files = named.map((file, index) => {
        const bytes = safetensors(1000, fileId);
        contents.set(`${fileId}`, bytes);
        return {
          ...{ id: fileId++, type: "Model", sizeKB: bytes.length / 1024, primary: index === 0 || undefined },
          ...{ hashes: { SHA256: sha256(bytes).toUpperCase() }, metadata: { format: "SafeTensor" } },
          ...{ downloadUrl: `/api/download/models/${id}`, ...(typeof file === "string" ? { name: file } : file) },
        };
      });
      routes[`/api/download/models/${id}`] = (query) => ({
        bytes: contents.get(query.get("fileId") ?? `${files[0].id}`),
      });
      routes[`/api/v1/model-versions/${id}`] = { json: { id, modelId: at + 1, model, files, ...rest } };
      return { id, name: "v1", files, ...rest };
    });
    return { id: at + 1, allowCommercialUse: ["Image"], ...model, modelVersions };
  });
  routes["/api/v1/models"] = (query) => {
    const [limit, types, bases] = [
      Number(query.get("limit") ?? 100),
      query.getAll("types"),
      query.getAll("baseModels"),
    ];
    if (limit > 100 || (query.has("query") && query.has("page")) || !types.every((type) => MODEL_TYPES.test(type)))
      return { status: 400, json: { error: "Bad request" } };
    // As in its source: the words choose a page, and the filters then thin that page.
    const found = models.filter(({ name }) => name.toLowerCase().includes((query.get("query") ?? "").toLowerCase()));
    const start = Number(query.get("cursor"));
    const items = found
      .slice(start, start + limit)
      .filter(({ type }) => !types.length || types.includes(type))
      .filter(({ modelVersions }) => !bases.length || modelVersions.some(({ baseModel }) => bases.includes(baseModel)));
    return { json: { items, metadata: start + limit < found.length ? { nextCursor: `${start + limit}` } : {} } };
  };
  return routes;
}
