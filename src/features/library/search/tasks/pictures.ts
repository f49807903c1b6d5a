// Particular ways to make or change a picture.
import type { Task } from "./task.ts";

export const PICTURES: Task[] = [
  {
    names: /ideogram|ernie|^qwen.image(: text| 2512(?!:))/,
    says: "Typography: legible, readable, correctly spelled text, lettering, words or a headline on a poster, sign, flyer, menu, label or infographic.",
    related:
      "invitation card title quote caption slogan font calligraphy written says spelling gibberish garbled typeset certificate billboard signage chinese",
  },
  {
    names: /turbo|schnell|distilled|\bfast\b|\blite\b|int8/,
    says: "Fast, the fastest: quick drafts in few steps, light enough for a laptop, a small or weak GPU, a graphics card with low VRAM or little memory.",
    related: "speed speedy instant rapid realtime iterate cheap lightweight 4gb 6gb 8gb quantized",
  },
  {
    names: /vector|svg/,
    says: "Vector graphics, SVG: a scalable logo or icon that scales to any size, for Illustrator, Figma or a cutter. Trace or vectorise a bitmap.",
    related: "cricut laser plotter vinyl inkscape eps paths bezier clipart infinitely raster",
  },
  {
    names: /panorama image/,
    says: "A 360 degree equirectangular panorama: a skybox, HDRI or environment all around, for VR.",
    related: "spherical immersive wraparound surround headset dome",
  },
  {
    names: /controlnet|(any|depth|union) control/,
    says: "ControlNet: render a finished picture from a rough sketch, doodle, scribble or line drawing. Follow or keep the same pose, edges, outline, layout, structure or composition as a guide. Condition it on a canny, depth or pose map.",
    related:
      "pencil wireframe silhouette contour shape stance posture posed arrangement floorplan blockout guided lineart geometry placement",
  },
  {
    names: /style (reference|transfer)|redux/,
    says: "Copy the style of a reference or moodboard: match its look, aesthetic, vibe, manner or palette, in the same style as an artist's artwork.",
    related: "feel mood mimic imitate emulate inspired cohesive series matching consistent brand technique brushwork",
  },
  {
    names: /variations|redux|revision/,
    says: "Variations: more like this, several similar or alternative versions.",
    related: "variants options takes riffs remix",
  },
  {
    names: /to realism/,
    says: "Turn a cartoon, anime, drawing or illustration into a real, lifelike, photorealistic person, as in live action.",
    related: "realistic realism irl human life photoreal",
  },
  {
    names: /(character|scene) angles|turnaround|multi.?angle/,
    says: "Show the same subject from another angle, a different viewpoint or perspective: views from the back, from behind, the rear, front, other side, profile, from above or below. Rotate it or turn it around.",
    related: "left right top overhead underneath opposite reverse quarter facing direction rotated sides orbit pov",
  },
  {
    names: /character angles|turnaround/,
    says: "A character sheet, model sheet or turnaround of one person.",
    related: "reference lineup orthographic poses",
  },
  {
    names: /character reference|reference to (video|image)/,
    says: "Keep the same character, person, face, mascot or subject consistent and identical across several scenes or shots: its identity and likeness come from reference images, starring or featuring them.",
    related:
      "consistency recurring recognizable protagonist hero heroine actor cast influencer persona episode series throughout every appear stay remain",
  },
  {
    names: /relight/,
    says: "Relight: change or match the lighting, illumination and shadows, as if lit by studio lamps, neon, sunset or golden hour. Brighten what is dark. Give it soft, warm, moody or dramatic light.",
    related:
      "candlelight sunlight daylight moonlight backlit backlight rim spotlight softbox glow sunrise dusk noon harsh flat dim underexposed exposure relit",
  },
  {
    names: /try.on/,
    says: "Virtual try-on: see how clothes look on me or on a fashion model. Dress a person to wear an outfit, garment, shirt, jacket or other clothing. Wearing a hoodie, coat, suit, sweater, jeans, costume or apparel.",
    related:
      "pants trousers skirt blouse gown shoes sneakers uniform tshirt swimsuit wardrobe fitting fit mannequin catalogue lookbook worn",
  },
  {
    names: /material|object swap/,
    says: "Swap the material, fabric, finish or texture of furniture or an object: made of wood, metal, leather or stone instead.",
    related: "upholstery reupholster velvet marble oak chrome gold glass ceramic swatch surface sofa couch chair",
  },
  {
    names: /product/,
    says: "Put a product, such as a bottle or can, in a lifestyle scene, mockup, ad, advert or commercial for a shop. Showcase, promote or sell it, for e-commerce or marketing.",
    related:
      "amazon etsy shopify listing packshot catalogue campaign merchandise cosmetics perfume holding staging placement advertising",
  },
  {
    names: /packaging/,
    says: "Fold a flat dieline into a box, carton or package mockup.",
    related: "packaging wrapper pouch net template assembled",
  },
  {
    names: /logo/,
    says: "An animated or textured logo or wordmark: a brand's intro, reveal or sting.",
    related: "emblem ident bumper outro branding",
  },
  {
    names: /recomposer|poster redesign/,
    says: "Redesign, resize or rearrange a poster, banner or layout for other formats. Adapt a flyer or graphic design to the size or aspect ratio of a social story or post.",
    related: "instagram facebook youtube linkedin reformat reflow dimensions placements",
  },
  {
    names: /skin/,
    says: "Natural skin with pores and texture for a face that looks plastic, waxy, fake or airbrushed.",
    related: "complexion freckles wrinkles smooth doll rubbery retouch beauty",
  },
  {
    names: /inflat/,
    says: "Inflate, puff or blow something up like a balloon.",
  },
  {
    names: /squish/,
    says: "Squish, squeeze, squash or crush something.",
  },
  {
    names: /comparison/,
    says: "Compare models side by side, to see which is best.",
  },
  {
    names: /color control/,
    says: "Keep to exact brand colours or a given palette.",
  },
];
