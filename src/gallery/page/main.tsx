import { render } from "preact";
import { browserHost } from "./hosts/browser.ts";
import { chatHost } from "./hosts/chat.ts";
import { notify } from "./hosts/rpc.ts";
import { host, setHost } from "./server.ts";
import { App } from "./views/app.tsx";

async function start(): Promise<void> {
  setHost(parent === window ? browserHost() : await chatHost());
  render(<App />, document.body.appendChild(document.createElement("div")));
  // The chat sends its call only now.
  if (host.isChat) notify("ui/notifications/initialized");
}

void start();
