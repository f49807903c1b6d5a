// All that the set-up commands say. Its shape is the type of every translation.
import type { Tool } from "../../tools/tool.ts";

export const en = {
  /** A message that another part of the program has worded, in English. */
  relay: (message: string): string => message,

  help: {
    install: "copy the program to a lasting place, then set up ComfyUI, your MCP clients and the canvas bridge",
    configure: "set ComfyUI's address, credentials, folders, limits and tools",
    clients: "add comfy-easel to your MCP clients, or remove it",
    doctor: "check each link from your clients to ComfyUI, and name the fix",
    lang: "language of this run",
    yes: "ask nothing, and accept what is proposed",
    dir: "folder to copy the program to",
    ports: "local ports to look for ComfyUI on",
    set: "any other setting that is not a secret; may be repeated",
    fromEnv: "store the settings that are in the environment, secrets included",
    stdin: "store the NAME=value lines on standard input, secrets included",
    client: "a client, installed or not; may be repeated",
    scope: "your own config, or that of the project in this folder",
    dryRun: "show the changes as a diff, and write nothing",
    print: "print the entry to paste, and write nothing",
    remove: "take the entry out",
  },

  prompt: {
    yes: "Yes",
    no: "No",
    pick: "space marks, Enter goes on",
    optional: "may be empty",
    keepSecret: "Enter keeps the present one, - removes it",
    cancelled: "Cancelled.",
    needsTerminal: "There is no terminal to ask in. Add --yes to accept what is proposed.",
  },

  menu: {
    title: "What would you like to do?",
    install: "Set everything up",
    configure: "Change settings",
    addClients: "Connect MCP clients",
    removeClients: "Disconnect MCP clients",
    doctor: "Check that it all works",
    quit: "Quit",
  },

  settings: {
    COMFYUI_SERVER_URL: "ComfyUI's address",
    COMFYUI_ROOT: "ComfyUI's folder, if it is on this computer",
    COMFYUI_USER: "User name for a proxy in front of ComfyUI",
    COMFYUI_PASSWORD: "Password for that user",
    COMFY_API_KEY: "API key for Comfy Cloud or a proxy",
    COMFY_API_HEADER: "Header that carries the API key",
    COMFYUI_LAUNCH_SCRIPT: "Script that starts ComfyUI",
    COMFYUI_MODELS_DIR: "Folder to download models to",
    COMFYUI_OUTPUT_DIR: "Folder to save results in",
    COMFYUI_UPLOAD_ROOT: "Folders that the assistant may upload pictures from",
    HF_TOKEN: "Hugging Face token, for gated models",
    CIVITAI_TOKEN: "Civitai token, for models that need a login",
    COMFY_PARTNER_API_KEY: "Comfy Org key that paid nodes are billed to",
    COMFYUI_TOOLS: "Tools to offer to the assistant",
    COMFYUI_MAX_SPEND_USD: "Dollars a day that the assistant may spend on paid nodes when you cannot be asked directly",
    COMFYUI_ALLOW_INSTALL: "Let the assistant install node packs when you cannot be asked directly",
  },

  configure: {
    found: (version: string, url: string): string => `ComfyUI ${version} answers at ${url}.`,
    notFound: "No running ComfyUI was found. Start it, or give its address with `comfy-easel configure`.",
    silent: (url: string): string => `ComfyUI does not answer at ${url} now. The address is kept.`,
    locked: (url: string): string => `${url} asks for credentials.`,
    more: "Anything else to set?",
    topics: {
      credentials: "Credentials for ComfyUI",
      folders: "Launch script, model and output folders",
      tokens: "Download tokens, and the key for paid nodes",
      tools: "Which tools are offered",
    },
    groups: {
      core: "find, run and look at workflows",
      edit: "change and save workflows",
      canvas: "work on the graph that is open in the browser",
      provision: "fetch what a workflow lacks",
      install: "manage node packs, Python packages and the process",
    } satisfies Record<Tool["group"], string>,
    missing: (path: string): string => `${path} does not exist.`,
    notComfy: (path: string): string => `${path} is not ComfyUI's folder: it holds no custom_nodes.`,
    unknownSetting: (name: string): string => `There is no setting ${name}.`,
    notAssignment: (source: string): string => `${source} takes NAME=value.`,
    secretInFlag: (name: string): string =>
      `${name} is a secret, and others can read a command line. Pass it with --stdin or --from-env.`,
    keepCredentials: (names: string): string => `${names}: stored for the old address. Send them to the new one?`,
    stranded: (names: string): string =>
      `${names}: stored for the old address. Give them again with the new one, or drop each with --set NAME=.`,
    shadowed: (name: string): string => `${name} has another value in this terminal's environment, which wins here.`,
    saved: (names: string, file: string): string => `Saved ${names} in ${file}. Restart your MCP clients to use them.`,
    unchanged: "No setting was changed.",
  },

  clients: {
    pickAdd: "Which clients should use comfy-easel?",
    pickRemove: "Which clients should stop using it?",
    detected: "found",
    none: "No MCP client was found. Name one with `comfy-easel configure-clients --client ID`:",
    noneToRemove: "No client has our entry.",
    added: (file: string): string => `connected in ${file}`,
    removed: (file: string): string => `removed from ${file}`,
    upToDate: (file: string): string => `already connected in ${file}`,
    absent: (file: string): string => `no entry in ${file}`,
    backup: (file: string): string => `The old file is kept as ${file}`,
    restart: "Restart these clients to apply the change. One that was running may undo it: `comfy-easel doctor` tells.",
    noProject: "has no config for a project. Use --scope user.",
    noFile: "has no config file to edit. Give it this:",
    noFileToRemove: "has no config file to edit. Remove `comfyui` in the client itself.",
    link: "Or open this link:",
    foreign: (file: string): string => `\`comfyui\` in ${file} is another server`,
    foreignKept: (id: string): string =>
      `It is left alone. To replace it: comfy-easel configure-clients --client ${id} --yes`,
    replace: "Replace it?",
    leftAlone: (file: string, why: string): string => `${file} is left alone: ${why}.`,
    paste: "Add this to it yourself:",
    removeByHand: "Remove `comfyui` from it yourself.",
    obstacles: {
      syntax: "it cannot be parsed",
      encoding: "it is not UTF-8",
      shape: "it is not laid out as the client expects",
      sideEffect: "more than our entry would change",
      readOnly: "it is read-only",
      changed: "another program is writing to it, so close the client and try again",
      system: "it cannot be read or written",
    },
  },

  install: {
    copied: (file: string): string => `The program is in ${file}. The downloaded file is no longer needed.`,
    inPlace: (file: string): string => `The program is in ${file}.`,
    cannotCopy: (file: string, why: string): string => `Cannot write ${file} (${why}). Choose a folder with --dir.`,
    notOnPath: (folder: string): string => `To start it by name in a terminal, add ${folder} to PATH.`,
    done: "Done. Ask your assistant for a picture, or run `comfy-easel doctor` to check each link.",
    partly: "Some steps need your hand: see above.",
  },

  doctor: {
    settings: (file: string): string => `Settings: ${file}`,
    exposed: (file: string): string => `Other users can read the secrets in ${file}. Run \`chmod 600\` on it.`,
    onlyHere: (names: string): string =>
      `${names}: set in this terminal only, where clients may not see it. Run \`comfy-easel configure --from-env\`.`,
    noClients: "No client is connected. Run `comfy-easel configure-clients`.",
    notConnected: "not connected.",
    disabled: (file: string): string => `our entry in ${file} is switched off. Switch it on in the client.`,
    gone: (command: string): string => `its entry starts ${command}, which does not exist.`,
    silent: (why: string): string => `the server in its entry does not start (${why}).`,
    starts: (tools: number): string => `starts the server, which offers ${tools} tools.`,
    inProject: (file: string): string => `connected in ${file}. A project's entry is not started from here.`,
    reconnect: (flags: string): string => `Run \`comfy-easel configure-clients ${flags}\`.`,
    mock: "MOCK is on, so a mock stands in for ComfyUI.",
    down: (url: string): string =>
      `ComfyUI does not answer at ${url}. Start it, or correct the address with \`comfy-easel configure\`.`,
    locked: (url: string): string => `${url} refuses our credentials. Set them with \`comfy-easel configure\`.`,
    noRoot:
      "ComfyUI's folder is not set, so node packs and the process cannot be managed. `comfy-easel configure` sets it.",
    root: (folder: string): string => `ComfyUI's folder: ${folder}`,
    reconfigure: "Correct it with `comfy-easel configure`.",
    healthy: "No faults.",
    faults: (count: number): string => `Faults: ${count}.`,
  },
};

export type Texts = typeof en;
