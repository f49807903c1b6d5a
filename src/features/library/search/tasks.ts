// What each task does, in plain words. The gallery says "FLF2V" and "outpainting"; people say what they want to happen.
import type { Entry } from "./entry.ts";

export interface Task {
  /** Tried on a workflow's title and tasks, in lower case. */
  names: RegExp;
  says: string;
  /** Marks a general task: the one that is meant by a request that tells no more than this of itself. */
  shape?: string;
}

type Row = [names: RegExp, says: string, shape?: string];

// biome-ignore format: a row to a line
const ROWS: Row[] = [
  [/text.to.image(?! to)/, "Text to image, t2i, txt2img: draw, paint or render a new picture from a prompt, such as a realistic portrait, landscape, illustration, concept art, cover, poster or wallpaper.", "text to image"],
  [/image edit|image to image/, "Edit an image by instruction, i2i, img2img: change, add, put, give, replace, alter, modify, tweak or retouch something in it, such as colour, hair, expression, age, words, sky, season, weather or background. Restyle it. Combine, blend or merge two images together. Insert or recolour something, or correct a face, eyes, smile or hairstyle.", "image to image"],
  [/image.to.video/, "Image to video, i2v, img2vid: animate a still image, bring it to life, make it move or come alive, add motion. A cinemagraph, GIF or loop in which it is moving: hair blows, water flows, people blink, walk or wave.", "image to video"],
  [/text.to.video/, "Text to video, t2v, txt2vid: a short cinematic scene, b-roll, trailer or animation, some seconds long, from a prompt. A timelapse, or an aerial drone or tracking shot.", "text to video"],
  [/video edit|video to video/, "Edit a video by instruction, v2v, vid2vid: restyle it to look like another style, or change, add, replace or alter something in it, such as colour, clothes, weather, season or time of day. Turn it into a cartoon or anime.", "video to video"],
  [/(image|multiview) to (3d|model)/, "Image to 3D: a textured model, asset, prop or figurine of an object, to print or for a game engine. A printable miniature, statue or sculpture in three dimensions, to spin around.", "image to 3d"],
  [/text to (3d|model)/, "Text to 3D: a model, asset or prop from a prompt, to print or for a game engine.", "text to 3d"],
  [/text generation/, "Ask a language model, LLM or chatbot a question. It can write, rewrite, brainstorm ideas, summarise, explain, reason, code or answer, and improve or expand a prompt, story, script or slogan. It can describe, caption, tag or analyse an image, read its text, and tell what is in it. Transcribe or extract text by OCR, give feedback, identify things, or work out the prompt behind an image.", "image to text"],
  [/sound effect|stable audio|seed audio/, "Sound effects, SFX and foley: the sound of a thing or place, such as noises, impacts, footsteps, nature or ambience. A whoosh, bang, crash, explosion, creak, click, beep, roar, bark, splash, thunder or applause.", "text to audio"],
  // Pictures
  [/anime/, "Anime or manga art of a character, waifu or chibi."],
  [/ideogram|ernie|^qwen.image(: text| 2512(?!:))/, "Typography: legible, readable, correctly spelled text, lettering, words or a headline on a poster, sign, flyer, menu, label or infographic."],
  [/turbo|schnell|distilled|\bfast\b|\blite\b|int8/, "Fast, the fastest: quick drafts in few steps, light enough for a laptop, a small or weak GPU, a graphics card with low VRAM or little memory."],
  [/vector|svg/, "Vector graphics, SVG: a scalable logo or icon that scales to any size, for Illustrator, Figma or a cutter. Trace or vectorise a bitmap."],
  [/panorama image/, "A 360 degree equirectangular panorama: a skybox, HDRI or environment all around, for VR."],
  [/controlnet|(any|depth|union) control/, "ControlNet: render a finished picture from a rough sketch, doodle, scribble or line drawing. Follow or keep the same pose, edges, outline, layout, structure or composition as a guide. Condition it on a canny, depth or pose map."],
  [/style (reference|transfer)|redux/, "Copy the style of a reference or moodboard: match its look, aesthetic, vibe, manner or palette, in the same style as an artist's artwork."],
  [/variations|redux|revision/, "Variations: more like this, several similar or alternative versions."],
  [/to realism/, "Turn a cartoon, anime, drawing or illustration into a real, lifelike, photorealistic person, as in live action."],
  [/color to line|colori[sz]/, "Colourise: colour in or fill black and white line art, an inked sketch, comic or manga page."],
  [/(character|scene) angles|turnaround|multi.?angle/, "Show the same subject from another angle, a different viewpoint or perspective: views from the back, from behind, the rear, front, other side, profile, from above or below. Rotate it or turn it around."],
  [/character angles|turnaround/, "A character sheet, model sheet or turnaround of one person."],
  [/scene angles/, "Other camera angles of a room, place, object or product."],
  [/character reference|reference to (video|image)/, "Keep the same character, person, face, mascot or subject consistent and identical across several scenes or shots: its identity and likeness come from reference images, starring or featuring them."],
  [/relight/, "Relight: change or match the lighting, illumination and shadows, as if lit by studio lamps, neon, sunset or golden hour. Brighten what is dark. Give it soft, warm, moody or dramatic light."],
  [/try.on/, "Virtual try-on: see how clothes look on me or on a fashion model. Dress a person to wear an outfit, garment, shirt, jacket or other clothing. Wearing a hoodie, coat, suit, sweater, jeans, costume or apparel."],
  [/material|object swap/, "Swap the material, fabric, finish or texture of furniture or an object: made of wood, metal, leather or stone instead."],
  [/product/, "Put a product, such as a bottle or can, in a lifestyle scene, mockup, ad, advert or commercial for a shop. Showcase, promote or sell it, for e-commerce or marketing."],
  [/packaging/, "Fold a flat dieline into a box, carton or package mockup."],
  [/logo/, "An animated or textured logo or wordmark: a brand's intro, reveal or sting."],
  [/recomposer|poster redesign/, "Redesign, resize or rearrange a poster, banner or layout for other formats. Adapt a flyer or graphic design to the size or aspect ratio of a social story or post."],
  [/skin/, "Natural skin with pores and texture for a face that looks plastic, waxy, fake or airbrushed."],
  [/action lora/, "A collectible toy, doll or action figure of someone."],
  [/inflat/, "Inflate, puff or blow something up like a balloon."],
  [/squish/, "Squish, squeeze, squash or crush something."],
  [/comparison/, "Compare models side by side, to see which is best."],
  [/color control/, "Keep to exact brand colours or a given palette."],
  [/node basics/, "Learn how nodes work: a tutorial, lesson or example for a beginner."],
  // Repairs, of pictures and videos alike
  [/upscal|restoration/, "Upscale: enlarge what is small, tiny or low-res, make it bigger, larger, sharper, crisper and clearer, at a higher resolution and better quality, such as HD, 1080p, 4K or 8K, for print. Enhance detail. Restore, fix, sharpen, denoise or clean up what is old, faded, damaged, blurry, soft, out of focus, grainy, compressed or pixelated. Double its size, 2x or 4x, with more pixels or megapixels and no artifacts."],
  [/eras|object removal|video inpaint/, "Erase, remove or delete an unwanted object, person, stranger, watermark or blemish: get rid of it, take it out, make it vanish or disappear. Wipe away clutter, a photobomber, crowd, stamp or wires, so that they are gone."],
  [/(?<!fun )inpaint/, "Inpaint: repaint, redraw, regenerate, fix or fill only a masked area, the part, spot or region that you brush, select or paint over, and leave the rest alone."],
  [/outpaint/, "Outpaint: extend, expand or uncrop the canvas beyond its borders, edges or frame. Zoom out, show more around what is cropped or cut off, fill the sides. Make a square or vertical one wider, taller or widescreen, in another aspect ratio."],
  [/remove background|background removal/, "Remove the background or backdrop: cut out, knock out, key or isolate the subject on its own, with nothing behind it. A transparent cutout, sticker or PNG with an alpha matte, or a green screen."],
  [/replace background|switchx/, "Replace, change or swap the background: put a different backdrop, place or setting behind the person."],
  [/layer/, "Split, separate or pull apart a flat image into editable layers, as in a Photoshop PSD, to move each element."],
  [/segment/, "Segment: find, detect, select, track or rotoscope each object by name, and get a mask of it."],
  [/depth (anything|map)|lotus/, "Estimate a depth map or z-buffer: the distance, how near or far away things are, for parallax."],
  [/pose map/, "Detect or extract the body pose: a skeleton or stick figure of people's joints and keypoints, OpenPose, motion capture."],
  // Video
  [/flf2v|first.last/, "From a first frame to a last frame: a transition, morph or transformation between two images, from one into another. Give the start and end, the opening and closing or before and after, and it fills in between."],
  [/keyframe|contact sheet/, "Join or stitch several keyframes or stills, in order, into one sequence."],
  [/storyboard|script to/, "Turn a storyboard, comic panels or a script into a story of several shots."],
  [/lip.?sync|audio to video/, "Lip sync: make a portrait, face or headshot talk, speak, say or sing, with mouth and lips that match a voice or audio track. A talking head, avatar, presenter or spokesperson. They deliver lines, read a script, recite or rap."],
  [/video translate/, "Translate or dub a video into another language, such as English, Spanish, French, German, Chinese or Japanese."],
  [/motion (control|transfer)/, "Motion transfer: make a character copy, mimic, act or perform the dance, moves, movements, gestures or choreography of a driving video."],
  [/wan-move|\bati\b/, "Drag or draw a path, trajectory or arrow for an object to move along."],
  [/camera/, "Control the camera movement: pan, zoom, dolly, tilt, orbit or push in."],
  [/character (replacement|swap)/, "Swap or replace the person, actor or dancer in a video with someone else: put me or another character in their place."],
  [/video exten/, "Extend a video: make it longer, lengthen or continue it, add more seconds of what happens next after it ends."],
  [/frame interpolation/, "Interpolate frames: make a choppy, jerky or stuttering video smooth, raise its frame rate to more frames per second, 60 fps, or slow it down to slow motion."],
  [/exploded/, "An exploded view: a device or gadget comes apart into its parts or components, to show what is inside."],
  [/alpha/, "An overlay with an alpha channel: a transparent background, with transparency."],
  [/with audio|audio-visual|\bveo ?3/, "A video that comes with its own sound, audio and dialogue."],
  // Sound
  [/music|song/, "Compose music: a song with lyrics, vocals and singing, or an instrumental, background track, soundtrack, score, theme, jingle, tune, melody or beat, in a genre such as pop, rock, jazz, rap, lo-fi, piano or orchestral. Upbeat, calm or epic, with guitar, drums, bass, synth, violin, strings or choir: hip hop, techno, EDM, country, folk, metal, a ballad or lullaby."],
  [/m2m|music edit/, "Remix, cover or rework an existing song or track: change its genre, lyrics or words."],
  [/text to speech/, "Text to speech, TTS: read a script or article aloud or out loud in a spoken voice. A narrator, narration or voiceover for an audiobook. A man or woman says or speaks the paragraphs, or an announcement, with an accent."],
  [/dialogue/, "A conversation between two or several speakers, hosts or voices, as in a podcast or interview."],
  [/voice clon/, "Clone a voice, or change mine: a voice changer makes a recording sound like someone else."],
  [/voice isolation/, "Isolate speech or vocals: clean up a noisy recording, remove background noise, hum, hiss, wind or echo."],
  // Meshes
  [/multiview|\bmv\b/, "Build a 3D model from several images or multiple views: front, side and back."],
  [/topology/, "Retopologise a messy, dense mesh, scan or sculpt: reduce, simplify or decimate too many polygons or triangles to clean quads."],
  [/\buv\b/, "Unwrap a mesh and lay out its UVs for texturing."],
  [/parts decomposition/, "Split or break a 3D model into separate parts, pieces or components."],
];

export const TASKS: Task[] = ROWS.map(([names, says, shape]) => ({ names, says, shape }));

export function tasksOf({ title, tasks }: Entry): Task[] {
  const label = [title, ...tasks].join("; ").toLowerCase();
  return TASKS.filter(({ names }) => names.test(label));
}
