// Music and voices.
import type { Task } from "./task.ts";

export const SOUND: Task[] = [
  {
    names: /music|song/,
    says: "Compose music: a song with lyrics, vocals and singing, or an instrumental, background track, soundtrack, score, theme, jingle, tune, melody or beat, in a genre such as pop, rock, jazz, rap, lo-fi, piano or orchestral. Upbeat, calm or epic, with guitar, drums, bass, synth, violin, strings or choir: hip hop, techno, EDM, country, folk, metal, a ballad or lullaby.",
    related:
      "sung sang singer chorus verse anthem album bgm tempo bpm acoustic ambient classical blues reggae disco funk punk chill chiptune synthwave band musical poem",
  },
  {
    names: /m2m|music edit/,
    says: "Remix, cover or rework an existing song or track: change its genre, lyrics or words.",
    related: "rearrange reinterpret restyle version demo",
  },
  {
    names: /text to speech/,
    says: "Text to speech, TTS: read a script or article aloud or out loud in a spoken voice. A narrator, narration or voiceover for an audiobook. A man or woman says or speaks the paragraphs, or an announcement, with an accent.",
    related: "narrate speaking saying pronounce listen hear reading announcer greeting voicemail ivr",
  },
  {
    names: /dialogue/,
    says: "A conversation between two or several speakers, hosts or voices, as in a podcast or interview.",
    related: "talking chatting debate banter radio drama characters",
  },
  {
    names: /voice clon/,
    says: "Clone a voice, or change mine: a voice changer makes a recording sound like someone else.",
    related: "deeper higher pitch accent disguise anonymize impersonate convert timbre male female different",
  },
  {
    names: /voice isolation/,
    says: "Isolate speech or vocals: clean up a noisy recording, remove background noise, hum, hiss, wind or echo.",
    related: "chatter static buzz reverb denoise strip memo mic microphone acapella stem cleaner muffled",
  },
];
