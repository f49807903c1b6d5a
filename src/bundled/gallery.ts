// The gallery's page. scripts/gallery.ts builds it from src/gallery/page. The result is kept in the repository, as
// running from source has no build step.

export async function galleryPage(): Promise<string> {
  return (await import("./gallery.html", { with: { type: "text" } })).default as unknown as string;
}
