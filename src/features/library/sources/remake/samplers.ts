// ComfyUI's names for A1111's samplers and schedules.

export interface SamplerChoice {
  sampler_name?: string;
  scheduler?: string;
}

const SPELLINGS: [RegExp, string][] = [
  [/\+\+/g, "pp"],
  [/[\s-]+/g, "_"],
  [/_a(?=_|$)/, "_ancestral"],
  [/^dpm2/, "dpm_2"],
  [/^unipc/, "uni_pc"],
  [/_cfgpp/, "_cfg_pp"],
  [/^uniform$/, "normal"],
];
/** Before version 1.9 the schedule was part of the sampler's name. */
const SCHEDULE_IN_NAME = /_(karras|exponential|sgm_uniform|simple|beta|normal)$/;
/** What the schedule `Automatic` stands for. */
const OWN_SCHEDULES: [sampler: RegExp, schedule: string][] = [
  [/^dpmpp_[23]m_sde/, "exponential"],
  [/^dpm(pp)?_(2|sde)/, "karras"],
  [/^ddim/, "ddim_uniform"],
  [/^/, "normal"],
];

const spelt = (name: string): string =>
  SPELLINGS.reduce((text, [from, to]) => text.replace(from, to), name.trim().toLowerCase());

/** Whether the server has them is not known here. Without a schedule, `scheduler` is left unset. */
export function samplerOf(sampler = "", schedule = ""): SamplerChoice {
  const inName = SCHEDULE_IN_NAME.exec(spelt(sampler))?.[1];
  const name = spelt(sampler)
    .replace(SCHEDULE_IN_NAME, "")
    .replace(/^undefined$/, "");
  const given = spelt(schedule).replace(/^ddim$/, "ddim_uniform");
  const scheduler =
    given === "automatic" ? (inName ?? OWN_SCHEDULES.find(([names]) => names.test(name))?.[1]) : given || inName;
  return { sampler_name: name || undefined, scheduler };
}
