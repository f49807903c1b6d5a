// JSON-RPC with the chat client that frames the page. The official library would be five times the size of the page.

interface Message {
  jsonrpc?: string;
  id?: number | string;
  method?: string;
  params?: never;
  result?: never;
  error?: { message: string };
}

const METHOD_NOT_FOUND = -32601;
const waiting = new Map<Message["id"], (answer: Message) => void>();
let lastId = 0;

const post = (message: object): void => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

export const notify = (method: string, params: object = {}): void => post({ method, params });

export function request<T>(method: string, params: object): Promise<T> {
  return new Promise((resolve, reject) => {
    waiting.set(++lastId, ({ result, error }) =>
      error ? reject(new Error(error.message.replace(/^(MCP error -?\d+: )+/, ""))) : resolve(result as T),
    );
    post({ id: lastId, method, params });
  });
}

export function listen(handlers: Record<string, (params: never) => void>): void {
  addEventListener("message", ({ source, data }: MessageEvent<Message | undefined>) => {
    if (source !== parent || data?.jsonrpc !== "2.0") return;
    const { id, method, params } = data;
    if (method === undefined) {
      waiting.get(id)?.(data);
      waiting.delete(id);
      return;
    }
    const handle = handlers[method];
    handle?.(params as never);
    if (id !== undefined)
      post({ id, ...(handle ? { result: {} } : { error: { code: METHOD_NOT_FOUND, message: method } }) });
  });
}
