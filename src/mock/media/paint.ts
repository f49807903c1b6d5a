// The mock's one subject: misty ridges under a low sun.
import { createHash } from "node:crypto";
import type { Picture } from "./picture.ts";

type Colour = [red: number, green: number, blue: number];

/** The top of the sky, the horizon, the sun and the nearest ridge. A prompt that names no mood gets one by its hash. */
const MOODS: [RegExp, ...number[]][] = [
  [/night|moon|star|dark|space/i, 0x0b1033, 0x51639e, 0xf4f1de, 0x070a1c],
  [/snow|winter|\bice|frost/i, 0x7fa8d6, 0xf3f1f5, 0xffffff, 0x2f4a6d],
  [/sunset|dusk|evening|fire|\bred\b/i, 0x3b2a68, 0xff9e64, 0xfff1c1, 0x24122f],
  [/forest|green|jungle|tree|meadow/i, 0x6fb3c9, 0xf1f0c4, 0xfffbe6, 0x10382b],
  [/desert|sand|autumn|gold/i, 0x5d9bb5, 0xffdca3, 0xfffaf0, 0x6b2d1a],
  [/\bsea\b|ocean|lake|water|blue/i, 0x2a6fb0, 0xcdeff0, 0xffffff, 0x06304d],
  [/dawn|sunrise|morning|pink|blossom/i, 0x7b86c9, 0xffd0c4, 0xfff8e7, 0x43305c],
];
const RIDGES = 5;
const OCTAVES = 6;

function randomFrom(seed: string): () => number {
  const bytes = createHash("shake256", { outputLength: 256 }).update(seed).digest();
  let at = 0;
  return () => (bytes[at++] as number) / 256;
}

function mix(into: Colour, colour: Colour, share: number): Colour {
  into[0] += (colour[0] - into[0]) * share;
  into[1] += (colour[1] - into[1]) * share;
  into[2] += (colour[2] - into[2]) * share;
  return into;
}

/** For each column, the row at which a ridge begins. */
function skyline(random: () => number, depth: number, width: number, height: number): number[] {
  const waves = Array.from({ length: OCTAVES }, (_, octave) => ({
    frequency: (3 + random() * 3) * 2.1 ** octave,
    phase: random() * 2 * Math.PI,
    amplitude: (0.075 - 0.03 * depth) / 2.3 ** octave,
  }));
  return Array.from({ length: width }, (_, x) => {
    const rise = waves.reduce(
      (sum, wave) => sum + wave.amplitude * Math.sin((x / height) * wave.frequency + wave.phase),
      0,
    );
    return (0.5 + 0.38 * depth - rise) * height;
  });
}

/** The words choose the colours and the seed the shapes. */
export function paint(words: string, seed: string, width: number, height: number): Picture {
  const random = randomFrom(seed);
  const [, ...palette] =
    MOODS.find(([mood]) => mood.test(words)) ?? MOODS[Math.floor(randomFrom(words)() * MOODS.length)] ?? [];
  const [zenith, horizon, light, ground] = palette.map((hex) => [hex >> 16, (hex >> 8) & 255, hex & 255]) as [
    Colour,
    Colour,
    Colour,
    Colour,
  ];
  const sun = {
    x: (0.15 + random() * 0.7) * width,
    y: (0.18 + random() * 0.18) * height,
    radius: (0.05 + random() * 0.03) * height,
  };
  const ridges = Array.from({ length: RIDGES }, (_, index) => ({
    top: skyline(random, index / (RIDGES - 1), width, height),
    colour: mix(mix([...horizon], zenith, 0.45), ground, (index + 0.6) / (RIDGES - 0.4)),
  }));

  const rgb = new Uint8Array(width * height * 3);
  const pixel: Colour = [0, 0, 0];
  for (let y = 0, at = 0; y < height; y++) {
    const sky = mix([...zenith], horizon, Math.min(1, y / (0.55 * height)) ** 1.4);
    for (let x = 0; x < width; x++) {
      const outside = Math.sqrt((x - sun.x) ** 2 + (y - sun.y) ** 2) - sun.radius;
      const glow = 0.5 / (1 + Math.max(outside, 0) / (2 * sun.radius)) ** 2;
      mix(mix(pixel, sky, 1), light, Math.max(glow, Math.min(1, -outside)));
      for (const { top, colour } of ridges) {
        const below = y - (top[x] as number);
        if (below <= 0) continue;
        mix(mix(pixel, colour, Math.min(1, below)), horizon, Math.min(0.3, (below / height) * 1.1));
      }
      rgb[at++] = pixel[0];
      rgb[at++] = pixel[1];
      rgb[at++] = pixel[2];
    }
  }
  return { width, height, rgb };
}
