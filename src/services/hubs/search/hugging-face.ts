// Searching Hugging Face's repositories. It matches their names only, and tells sizes one repository at a time.
import { baseName } from "../hub.ts";
import { aboutRepository, encodePath, onHuggingFace, type Repository } from "../hugging-face.ts";
import { requestJson, requestPages } from "../request.ts";
import { type FoundModel, MOST_PAGES, type Search } from "./search.ts";

const PAGE_SIZE = 50;
const FIELDS = ["cardData", "downloads", "gated", "pipeline_tag", "siblings", "tags"];
/** Pieces of a model that is split over several files, or laid out for Diffusers. ComfyUI loads neither. */
const PIECE =
  /-\d{5}-of-\d{5}\.|(^|\/)(unet|transformer|vae\w*|text_encoder(_\d)?|safety_checker)\/(diffusion_pytorch_)?model\./;

/** The first row that fits a file's path counts, and then the first that fits its repository's name and tags. */
const FOLDERS: [words: RegExp, folder: string][] = [
  [/lora|base_model:adapter:/i, "loras"],
  [/control_?net/i, "controlnet"],
  [/clip_vision/i, "clip_vision"],
  [/(^|\/)(vae\/|ae\.)|(?<!baked.?|no.?)vae[^ ]*\.\w+$|\bvae\b(?!.*\.\w+$)/i, "vae"],
  [/text.encoder|t5.?xxl|clip_[lg]\b|text-generation/i, "text_encoders"],
  [/upscale_models|esrgan|super-resolution/i, "upscale_models"],
  [/diffusion_models\/|unet|gguf/i, "diffusion_models"],
  [/checkpoints\//i, "checkpoints"],
];

function folderOf(path: string, { id, tags = [], pipeline_tag }: Repository): string | undefined {
  const labels = [id, pipeline_tag, ...tags.filter((tag) => !/^base_model:(?!adapter)/.test(tag))].join(" ");
  // A GGUF's extension says less than its repository does: language models have it too.
  const texts = [path.replace(/\.gguf$/i, ".x"), labels, path];
  return texts.map((text) => FOLDERS.find(([words]) => words.test(text))?.[1]).find(Boolean);
}

function modelOf(repository: Repository): FoundModel {
  const { id, cardData, tags = [], siblings = [] } = repository;
  const page = `https://huggingface.co/${encodePath(id)}`;
  const licences = [
    cardData?.license_name,
    cardData?.license,
    tags.find((tag) => tag.startsWith("license:"))?.slice(8),
  ];
  return {
    title: id,
    page,
    ...aboutRepository(repository),
    licence: licences.flat().find((name) => typeof name === "string"),
    downloads: repository.downloads,
    needsToken: Boolean(repository.gated),
    files: siblings
      .filter(({ rfilename }) => !PIECE.test(rfilename))
      .map(({ rfilename, size }) => ({
        name: baseName(rfilename),
        url: `${page}/resolve/main/${encodePath(rfilename)}`,
        size,
        folder: folderOf(rfilename, repository),
      })),
  };
}

export const searchHuggingFace: Search = async ({ words, folder, familyWord, narrow, limit }, reach) => {
  const list = onHuggingFace("api/models", reach);
  const search = words || familyWord;
  list.url.search = String(
    new URLSearchParams({ limit: `${PAGE_SIZE}`, sort: "downloads", ...(search && { search }) }),
  );
  if (folder === "loras" && !words) list.url.searchParams.append("filter", "lora");
  for (const field of FIELDS) list.url.searchParams.append("expand", field);

  const wanted: Repository[] = [];
  for await (const page of requestPages<Repository>(list, reach, MOST_PAGES)) {
    wanted.push(...page.filter((repository) => narrow(modelOf(repository))));
    if (wanted.length >= limit) break;
  }
  const sized = wanted.slice(0, limit).map(async (repository) => {
    const address = onHuggingFace(`api/models/${encodePath(repository.id)}?blobs=true`, reach);
    const { siblings = repository.siblings } = await requestJson<Repository>(address, reach).catch(() => repository);
    return narrow(modelOf({ ...repository, siblings })) ?? [];
  });
  return (await Promise.all(sized)).flat();
};
