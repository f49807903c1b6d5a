// Particular ways to make or change a video.
import type { Task } from "./task.ts";

export const VIDEO: Task[] = [
  {
    names: /flf2v|first.last/,
    says: "From a first frame to a last frame: a transition, morph or transformation between two images, from one into another. Give the start and end, the opening and closing or before and after, and it fills in between.",
    related:
      "become gradually evolve dissolve blend bridge tween inbetween begin beginning finish final initial ending keyframe seamless loop transform",
  },
  {
    names: /keyframe|contact sheet/,
    says: "Join or stitch several keyframes or stills, in order, into one sequence.",
    related: "waypoints chain slideshow montage series",
  },
  {
    names: /storyboard|script to/,
    says: "Turn a storyboard, comic panels or a script into a story of several shots.",
  },
  {
    names: /lip.?sync|audio to video/,
    says: "Lip sync: make a portrait, face or headshot talk, speak, say or sing, with mouth and lips that match a voice or audio track. A talking head, avatar, presenter or spokesperson. They deliver lines, read a script, recite or rap.",
    related:
      "talking speaking host anchor newsreader narrator explainer testimonial ugc dubbing lipsync monologue mime voiceover",
  },
  {
    names: /video translate/,
    says: "Translate or dub a video into another language, such as English, Spanish, French, German, Chinese or Japanese.",
    related: "translation localize multilingual foreign international Portuguese Italian Korean Hindi Arabic Russian",
  },
  {
    names: /motion (control|transfer)/,
    says: "Motion transfer: make a character copy, mimic, act or perform the dance, moves, movements, gestures or choreography of a driving video.",
    related:
      "dancing dancer puppet puppeteer mocap performance retarget imitate mirror reenact routine kick fight workout acting expressions",
  },
  {
    names: /wan-move|\bati\b/,
    says: "Drag or draw a path, trajectory or arrow for an object to move along.",
    related: "route direction steer curve track points",
  },
  {
    names: /camera/,
    says: "Control the camera movement: pan, zoom, dolly, tilt, orbit or push in.",
    related: "crane truck flythrough sweep pull rotate burns",
  },
  {
    names: /character (replacement|swap)/,
    says: "Swap or replace the person, actor or dancer in a video with someone else: put me or another character in their place.",
    related: "recast substitute star lead performer faceswap myself body double",
  },
  {
    names: /video exten/,
    says: "Extend a video: make it longer, lengthen or continue it, add more seconds of what happens next after it ends.",
    related: "continuation prolong short abruptly stops going carry further duration length extra ending sequel",
  },
  {
    names: /frame interpolation/,
    says: "Interpolate frames: make a choppy, jerky or stuttering video smooth, raise its frame rate to more frames per second, 60 fps, or slow it down to slow motion.",
    related: "smoother jittery juddery laggy janky fluid framerate 24 30 120 slowmo slomo buttery inbetween",
  },
  {
    names: /exploded/,
    says: "An exploded view: a device or gadget comes apart into its parts or components, to show what is inside.",
  },
];
