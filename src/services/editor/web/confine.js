// Catches the prompt where it leaves the page, and notes what else the page tries to send. None of it arrives:
// the browser has no network, and requests.ts drops every write.

const outbox = {
  /** Set while Run is being pressed: `{ bodies, writes }`. */
  press: undefined,
  /** The server's list of scripts, as the editor got it. */
  scripts: [],
};

window.fetch = (resource, options) => {
  const { pathname } = new URL(resource.url ?? resource, location.href);
  const route = pathname.replace(/^\/api\//, "/");
  const isWrite = !/^(GET|HEAD)$/i.test(options?.method ?? resource.method ?? "GET");
  if (isWrite && route === "/prompt") {
    outbox.press?.bodies.push(options?.body ?? resource.text());
    return Promise.resolve(Response.json({ prompt_id: "hidden", number: 0, node_errors: {} }));
  }
  if (isWrite) outbox.press?.writes.push(route);
  if (isWrite && watch.isInPack(callers().join())) watch.seen?.consulted.add("write");
  const reply = watch.request(realFetch(resource, options));
  if (route !== "/extensions" || outbox.scripts.length > 0) return reply;
  return reply.then(async (response) => {
    outbox.scripts = await response.clone().json();
    reads.hook(window.comfyAPI.app.app);
    return response;
  });
};

/** A socket that opens and stays silent. One that failed would have the editor poll the server and reconnect. */
window.WebSocket = class extends EventTarget {
  static CONNECTING = 0;
  static OPEN = 1;
  static CLOSING = 2;
  static CLOSED = 3;
  readyState = 1;

  constructor(url) {
    super();
    this.route = new URL(url, location.href).pathname;
    realTimeout(() => {
      const opened = new Event("open");
      this.dispatchEvent(opened);
      this.onopen?.(opened);
    });
  }

  send() {
    if (!outbox.press || this.route === "/ws") return;
    outbox.press.writes.push(this.route);
    // Or the script would wait for the server's answer.
    throw new Error("This page cannot write to the server.");
  }

  close() {}
};
