// A chat client's page, as far as the official AppBridge makes one. chat.ts gives it `toServer` and `record`.
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

window.show = async (args, hostContext, capabilities) => {
  const frame = document.createElement("iframe");
  frame.sandbox = "allow-scripts";
  frame.style.cssText = "display: block; width: 100%; height: 150px; border: 0";
  document.body.style.margin = "0";
  document.body.append(frame);
  const bridge = new AppBridge(null, { name: "chat", version: "0" }, capabilities, { hostContext });
  const recorded = (kind) => (params) => window.record(kind, params).then(() => ({}));
  let isFullScreen = false;
  Object.assign(bridge, {
    oncalltool: (params) => window.toServer("callTool", params),
    onreadresource: (params) => window.toServer("readResource", params),
    onmessage: recorded("message"),
    onupdatemodelcontext: recorded("context"),
    ondownloadfile: recorded("download"),
    onsizechange({ height }) {
      if (!isFullScreen) frame.style.height = `${height}px`;
    },
    async onrequestdisplaymode({ mode }) {
      isFullScreen = mode === "fullscreen";
      if (isFullScreen) frame.style.height = "100vh";
      return { mode };
    },
  });
  const initialized = new Promise((done) => {
    bridge.oninitialized = done;
  });
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.src = "/view";
  await initialized;
  window.bridge = bridge;
  await bridge.sendToolInput({ arguments: args });
};
