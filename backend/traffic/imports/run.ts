import type { FileImportSummary, Rejection } from "../../protocol/imports.ts";

/** One run of an import, as the code that does its work sees it. That code keeps the summary's counts. */
export interface Run {
  summary: FileImportSummary;
  reject(rejection: Rejection): void;
  signal: AbortSignal;
}
