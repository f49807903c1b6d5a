// Repairing and taking apart, for pictures and videos alike.
import type { Task } from "./task.ts";

export const REPAIRS: Task[] = [
  {
    names: /upscal|restoration/,
    says: "Upscale: enlarge what is small, tiny or low-res, make it bigger, larger, sharper, crisper and clearer, at a higher resolution and better quality, such as HD, 1080p, 4K or 8K, for print. Enhance detail. Restore, fix, sharpen, denoise or clean up what is old, faded, damaged, blurry, soft, out of focus, grainy, compressed or pixelated. Double its size, 2x or 4x, with more pixels or megapixels and no artifacts.",
    related:
      "lowres hires hi-res dpi px 240p 360p 480p 720p uhd blocky fuzzy mushy muddy smeared noisy crisp remaster vintage vhs camcorder archive scan scratched unblur deblur magnify blow increase boost improve scale billboard tv",
  },
  {
    names: /eras|object removal|video inpaint/,
    says: "Erase, remove or delete an unwanted object, person, stranger, watermark or blemish: get rid of it, take it out, make it vanish or disappear. Wipe away clutter, a photobomber, crowd, stamp or wires, so that they are gone.",
    related:
      "bystander tourist passerby intruder distraction distracting trash litter bin pole cable sign subtitle timestamp burned tattoo pimple ex hide eliminate scrub without",
  },
  {
    names: /(?<!fun )inpaint/,
    says: "Inpaint: repaint, redraw, regenerate, fix or fill only a masked area, the part, spot or region that you brush, select or paint over, and leave the rest alone.",
    related:
      "patch hole gap torn missing repair section portion selection highlighted marked circled hand fingers untouched unchanged",
  },
  {
    names: /outpaint/,
    says: "Outpaint: extend, expand or uncrop the canvas beyond its borders, edges or frame. Zoom out, show more around what is cropped or cut off, fill the sides. Make a square or vertical one wider, taller or widescreen, in another aspect ratio.",
    related:
      "widen enlarge tight tightly room space margin padding headroom surroundings outside letterbox bars horizontal landscape 16 9 chopped missing rest",
  },
  {
    names: /remove background|background removal/,
    says: "Remove the background or backdrop: cut out, knock out, take away, key or isolate the subject on its own, with nothing behind it. A transparent cutout, sticker or PNG with an alpha matte, or a green screen.",
    related: "extract lift silhouette matting chroma keying greenscreen composite clear white plain blank transparency",
  },
  {
    names: /replace background|switchx/,
    says: "Replace, change or swap the background: put a different backdrop, place or setting behind the person.",
    related: "location scenery environment office studio beach virtual",
  },
  {
    names: /layer/,
    says: "Split, separate or pull apart a flat image into editable layers, as in a Photoshop PSD, to move each element.",
    related: "flattened decompose break unflatten foreground midground individual independently rgba",
  },
  {
    names: /segment/,
    says: "Segment: find, detect, select, track or rotoscope each object by name, and get a mask of it.",
    related: "selection outline highlight identify pick matte roto cutout instance masking",
  },
  {
    names: /depth (anything|map)|lotus/,
    says: "Estimate a depth map or z-buffer: the distance, how near or far away things are, for parallax.",
    related: "height heightmap displacement relief grayscale disparity bokeh lidar geometry",
  },
  {
    names: /pose map/,
    says: "Detect or extract the body pose: a skeleton or stick figure of people's joints and keypoints, OpenPose, motion capture.",
    related: "mocap landmarks limbs rig posture dwpose tracking bones",
  },
];
