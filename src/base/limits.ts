/** Past these, input is refused at once. docs/limits.md lists them for users. */
export const LIMITS = {
  workflowBytes: 50_000_000,
  expandedNodes: 20_000,
  subgraphDepth: 32,
  sweepRuns: 100,
  batchRuns: 100_000,
  captionBytes: 1_000_000,
  catalogueBytes: 256_000_000,
  /** Of a safetensors or GGUF file. The largest real ones, with a tokenizer inside, have about 15 MB. */
  modelHeaderBytes: 25_000_000,
  sidecarBytes: 2_000_000,
  /** Text and base64 previews together. Claude Desktop drops a whole result above 1 MB. */
  replyBytes: 950_000,
  errorBytes: 2_000,
  /** How long a call waits unless asked to wait longer. Several clients give up at 30 s. */
  waitSeconds: 25,
} as const;
