/**
 * The database's version is the number of these that it has had. Append to the list, and never edit a released entry.
 * Only add tables, indexes and optional columns, because an older comfy-easel may be using the same file.
 */
export const MIGRATIONS: string[] = [
  `CREATE TABLE documents (
     id INTEGER PRIMARY KEY,
     family BLOB NOT NULL,
     body BLOB NOT NULL
   );
   CREATE INDEX documents_by_family ON documents (family);

   CREATE TABLE groups (
     id TEXT PRIMARY KEY,
     kind TEXT NOT NULL,
     details TEXT NOT NULL
   ) WITHOUT ROWID;

   CREATE TABLE runs (
     number INTEGER PRIMARY KEY,
     id TEXT NOT NULL UNIQUE,
     job_id TEXT,
     group_id TEXT,
     server TEXT NOT NULL,
     caller TEXT,
     ref TEXT,
     folder TEXT,
     state TEXT NOT NULL,
     is_open INTEGER NOT NULL DEFAULT 1,
     is_cancelling INTEGER NOT NULL DEFAULT 0,
     created_at INTEGER NOT NULL,
     ended_at INTEGER,
     owner INTEGER,
     request TEXT NOT NULL,
     outcome TEXT,
     prompt TEXT,
     workflow TEXT
   );
   CREATE INDEX runs_by_job ON runs (job_id) WHERE job_id IS NOT NULL;
   CREATE INDEX runs_by_group ON runs (group_id) WHERE group_id IS NOT NULL;
   CREATE INDEX open_runs ON runs (server) WHERE is_open;

   CREATE TABLE files (
     run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
     position INTEGER NOT NULL,
     node TEXT NOT NULL,
     filename TEXT NOT NULL,
     subfolder TEXT NOT NULL,
     type TEXT NOT NULL,
     recipe TEXT,
     is_cached INTEGER NOT NULL,
     path TEXT,
     bytes INTEGER,
     sha256 TEXT,
     problem TEXT,
     PRIMARY KEY (run, position)
   ) WITHOUT ROWID;
   CREATE INDEX files_by_name ON files (filename);

   CREATE TABLE owners (
     pid INTEGER PRIMARY KEY,
     seen_at INTEGER NOT NULL
   );

   CREATE TABLE collectors (
     server TEXT PRIMARY KEY,
     pid INTEGER NOT NULL
   ) WITHOUT ROWID;

   CREATE TABLE seed_counters (
     server TEXT NOT NULL,
     ref TEXT NOT NULL,
     counters TEXT NOT NULL,
     PRIMARY KEY (server, ref)
   ) WITHOUT ROWID`,

  // The search index. A result's key is its time, so that the word index gives matches newest first.
  `CREATE TABLE results (
     key INTEGER PRIMARY KEY,
     id TEXT NOT NULL UNIQUE,
     run INTEGER UNIQUE,
     state TEXT NOT NULL,
     summary TEXT NOT NULL
   );
   CREATE INDEX unended_results ON results (run) WHERE state IN ('preparing', 'sending', 'queued', 'lost');

   CREATE VIRTUAL TABLE result_words USING fts5 (
     prompt, model, lora, workflow, file, error, status,
     tokenize = 'porter unicode61 remove_diacritics 2'
   );

   CREATE TABLE outside_files (
     id TEXT PRIMARY KEY,
     root TEXT NOT NULL,
     subfolder TEXT NOT NULL,
     filename TEXT NOT NULL,
     bytes INTEGER NOT NULL,
     modified_at INTEGER NOT NULL
   ) WITHOUT ROWID;
   CREATE INDEX outside_files_by_place ON outside_files (root, subfolder);
   CREATE INDEX outside_files_by_name ON outside_files (filename);

   CREATE TABLE stars (id TEXT PRIMARY KEY) WITHOUT ROWID`,

  // Names in chosen folders, and batches. A list holds the rows of one call; `batch_runs` outlasts the lists.
  `CREATE TABLE claims (
     path TEXT PRIMARY KEY COLLATE NOCASE,
     run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
     position INTEGER NOT NULL
   ) WITHOUT ROWID;
   CREATE INDEX claims_by_run ON claims (run, position);

   CREATE TABLE batch_lists (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     batch TEXT,
     created_at INTEGER NOT NULL
   );

   CREATE TABLE batch_rows (
     list INTEGER NOT NULL,
     position INTEGER NOT NULL,
     row INTEGER NOT NULL,
     hash TEXT NOT NULL,
     twin INTEGER NOT NULL,
     name TEXT NOT NULL COLLATE NOCASE,
     namesake INTEGER NOT NULL,
     cells TEXT NOT NULL,
     models TEXT NOT NULL DEFAULT '',
     state TEXT NOT NULL,
     run TEXT,
     cause TEXT,
     error TEXT,
     PRIMARY KEY (list, position)
   );
   CREATE INDEX batch_rows_by_hash ON batch_rows (list, hash, twin);
   CREATE INDEX batch_rows_by_name ON batch_rows (list, name, namesake);
   CREATE INDEX batch_rows_in_order ON batch_rows (list, state, models, position);

   CREATE TABLE batch_runs (
     batch TEXT NOT NULL,
     hash TEXT NOT NULL,
     twin INTEGER NOT NULL,
     name TEXT NOT NULL,
     run TEXT NOT NULL,
     PRIMARY KEY (batch, hash, twin)
   ) WITHOUT ROWID;
   CREATE INDEX batch_runs_by_name ON batch_runs (batch, name)`,

  `CREATE TABLE models (
     server TEXT NOT NULL,
     folder TEXT NOT NULL,
     name TEXT NOT NULL,
     version TEXT NOT NULL,
     stamp TEXT NOT NULL,
     identity TEXT NOT NULL,
     PRIMARY KEY (server, folder, name)
   ) WITHOUT ROWID`,
  `CREATE TABLE findings (
     server TEXT NOT NULL,
     code TEXT NOT NULL,
     recipes TEXT NOT NULL,
     line TEXT,
     count INTEGER NOT NULL,
     PRIMARY KEY (server, code, recipes)
   )`,
];
