import type { Error as DriverFault, SqlQuery } from "@prisma/driver-adapter-utils";
import type { Trouble } from "../../core/base/problem";

/** What a store is made from if there is none yet. A restore needs one with no tables. */
export type Template = "blank" | "migrated";

export interface WorkerData {
  readonly dataDir: string;
  readonly template: string;
  /** One counter in shared memory. It moves while the thread is idle or uses its files, however long a statement takes. */
  readonly progress: Int32Array;
}

export type WorkerCommand =
  | { readonly kind: "open" | "begin" | "copy" | "close" }
  | { readonly kind: "script"; readonly script: string }
  | { readonly kind: "query" | "execute"; readonly query: SqlQuery; readonly transaction: number | undefined }
  | { readonly kind: "commit" | "rollback"; readonly transaction: number };

export interface WorkerRequest {
  readonly id: number;
  readonly command: WorkerCommand;
}

export interface WorkerError {
  readonly message: string;
  readonly fault?: DriverFault;
  readonly trouble?: Trouble;
}

export type WorkerMessage =
  | { readonly kind: "reply"; readonly id: number; readonly value?: unknown; readonly error?: WorkerError }
  | { readonly kind: "reserve"; readonly isHeld: boolean }
  | { readonly kind: "crash"; readonly message: string; readonly trouble: Trouble };
