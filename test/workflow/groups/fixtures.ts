import { graphOf } from "../edit/fixtures.ts";

export const rg = (name) => `${name} (rgthree)`;

/** A frame around the nodes with these ids, which `graphOf` sets side by side. */
export const frame = (title, first, last = first, color = "#3f789e") => ({
  title,
  color,
  bounding: [300 * first - 20, -100, 300 * (last - first) + 240, 300],
});

const after = (id) => ({ image: [id, 0, "IMAGE"] });
const watching = (...ids) => Object.fromEntries(ids.map((id, at) => [" ".repeat(at), [id]]));
export const panel = (id, name, properties, ...ids) => [id, rg(name), [], watching(...ids), { properties }];

/** A picture goes through 2 "Upscale", 3 "Style A", 4 "Style B" (off) and 5 to the save node 6. */
export function chain(...more) {
  const document = graphOf(
    [1, "LoadImage", ["example.png"]],
    [2, "ImageScaleBy", ["lanczos", 2], after(1)],
    [3, "ImageInvert", [], after(2)],
    [4, "ImageScaleBy", ["bicubic", 0.5], after(3), { mode: 4 }],
    [5, "ImageInvert", [], after(4)],
    [6, "SaveImage", ["out"], { images: [5, 0, "IMAGE"] }],
    ...more,
  );
  const groups = [
    frame("🔍 Step 2: ＵＰＳＣＡＬＥ ✨", 2),
    frame("Style A", 3, 3, "#A88"),
    frame("Style B", 4, 4, "#aa8888"),
  ];
  return { ...document, groups };
}

export const withStyles = (toggleRestriction) =>
  chain(panel(7, "Fast Groups Bypasser", { matchColors: "red", toggleRestriction }));

/** 5 does as 2 does, or whatever `properties` make of it. */
export const withRelay = (properties = {}) =>
  chain(
    panel(7, "Fast Groups Bypasser", { matchTitle: "step" }),
    panel(8, "Mute / Bypass Relay", properties, 2),
    panel(9, "Mute / Bypass Repeater", {}, 8, 5),
  );
