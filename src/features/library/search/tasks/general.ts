// The tasks that most workflows do.
import type { Task } from "./task.ts";

export const GENERAL: Task[] = [
  {
    names: /text.to.image(?! to)/,
    says: "Text to image, t2i, txt2img: draw, paint or render a new picture from a prompt, such as a realistic portrait, landscape, illustration, concept art, cover, poster or wallpaper.",
    related:
      "thumbnail stock scenery artwork cinematic oil watercolor fantasy imagine visualize mascot avatar pattern hero",
    shape: "text to image",
  },
  {
    names: /image edit|image to image/,
    says: "Edit an image by instruction, i2i, img2img: change, add, put, give, replace, alter, modify, tweak or retouch something in it, such as colour, hair, expression, age, words, sky, season, weather or background. Restyle it. Combine, blend or merge two images together. Insert or recolour something, or correct a face, eyes, smile or hairstyle.",
    related:
      "adjust fix swap shift redecorate repaint furniture wall room interior eyes glasses hat beard makeup older younger night snow rain autumn sunny cartoon pixar ghibli caricature photoshop collage composite makeover",
    shape: "image to image",
  },
  {
    names: /image.to.video/,
    says: "Image to video, i2v, img2vid: animate a still image, bring it to life, make it move or come alive, add motion. A cinemagraph, GIF or loop in which it is moving: hair blows, water flows, people blink, walk or wave.",
    related: "living live animated looping sway drift ripple flicker breathe parallax wiggle static frozen motion",
    shape: "image to video",
  },
  {
    names: /text.to.video/,
    says: "Text to video, t2v, txt2vid: a short cinematic scene, b-roll, trailer or animation, some seconds long, from a prompt. A timelapse, or an aerial drone or tracking shot.",
    related: "filmed filming establishing cutscene teaser commercial idea sequence action slow cinematic shot",
    shape: "text to video",
  },
  {
    names: /video edit|video to video/,
    says: "Edit a video by instruction, v2v, vid2vid: restyle it to look like another style, or change, add, replace or alter something in it, such as colour, clothes, weather, season or time of day. Turn it into a cartoon or anime.",
    related: "claymation repaint recolor reskin transform vfx regrade night winter rain snow outfit stylize rework",
    shape: "video to video",
  },
  {
    names: /(image|multiview) to (3d|model)/,
    says: "Image to 3D: a textured model, asset, prop or figurine of an object, to print or for a game engine. A printable miniature, statue or sculpture in three dimensions, to spin around.",
    related:
      "printer printing printed tabletop mini sculpt rotate rotatable spinnable geometry reconstruct volumetric AR godot maya cad",
    shape: "image to 3d",
  },
  {
    names: /text to (3d|model)/,
    says: "Text to 3D: a model, asset or prop from a prompt, to print or for a game engine.",
    related: "printer printing sculpt geometry weapon godot maya",
    shape: "text to 3d",
  },
  {
    names: /text generation/,
    says: "Ask a language model, LLM or chatbot a question. It can write, rewrite, brainstorm ideas, summarise, explain, reason, code or answer, and improve or expand a prompt, story, script or slogan. It can describe, caption, tag or analyse an image, read its text, and tell what is in it. Transcribe or extract text by OCR, give feedback, identify things, or work out the prompt behind an image.",
    related:
      "keywords hashtags metadata dataset label alt accessibility description critique review opinion advice draft email essay blog copy copywriting tagline names list count recognize understand vision assistant chat translate proofread rephrase reverse",
    shape: "image to text",
  },
  {
    names: /sound effect|stable audio|seed audio/,
    says: "Sound effects, SFX and foley: the sound of a thing or place, such as noises, impacts, footsteps, nature or ambience. A whoosh, bang, crash, explosion, creak, click, beep, roar, bark, splash, thunder or applause.",
    related:
      "hear engine motor screech squeak rumble buzz hum rustle crackle knock slam shatter gunshot siren alarm bell chime notification growl howl chirp birdsong wind rain waves crowd traffic atmosphere soundscape stinger swoosh",
    shape: "text to audio",
  },
];
