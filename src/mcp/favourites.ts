// Keeping a client's list of favourite workflows' tools current.
import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { NOBODY, type Services } from "../services/context.ts";
import { favouriteListings } from "../tools/favourites/stored.ts";
import { listedTools } from "../tools/listed.ts";
import type { Listing } from "../tools/listing.ts";

const FRESH_MS = 10_000;

export class FavouriteTools {
  private readAt = -Infinity;

  constructor(
    private readonly server: Server,
    private readonly services: Services,
  ) {}

  async list(): Promise<Listing[]> {
    const run = (await listedTools()).find(({ name }) => name === "workflow_run")?.listing as Listing;
    // A wrong setting is for `status` to report, and must not take the other tools away.
    const listings = await favouriteListings(run, this.services).catch(() => []);
    this.refresh();
    return listings;
  }

  /** In the background. If ComfyUI is away now, a later call tries again. */
  refresh(): void {
    if (performance.now() - this.readAt < FRESH_MS) return;
    this.readAt = performance.now();
    setTimeout(async () => {
      const { refreshTools } = await import("../tools/favourites/refresh.ts");
      const hasChanged = await refreshTools({ ...this.services, ...NOBODY }).catch(() => false);
      if (hasChanged) await this.server.sendToolListChanged().catch(() => {});
    });
  }
}
