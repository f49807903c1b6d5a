import { openInBrowser } from "../base/open.ts";
import { serveGallery } from "../gallery/serve.ts";
import { withServices } from "./services.ts";

/** Never returns: a signal ends the process. */
export function gallery({ port, open }: { port?: number; open: boolean }): Promise<void> {
  return withServices(async (services) => {
    const url = await serveGallery(services, port);
    console.log(`The gallery is at ${url}\nPress Ctrl+C to stop.`);
    if (open) openInBrowser(url, () => console.error("No browser could be started here. Open that address yourself."));
    await new Promise(() => {});
  });
}
