import {
  Comparison,
  ComparisonRequest,
  Renaming,
  SavedWhatIf,
  SaveRequest,
  WhatIfList,
} from "../protocol/saved-what-ifs.ts";
import type { Traffic } from "../traffic/traffic.ts";
import { figuresOf, sideBySide } from "../traffic/what-if/side-by-side.ts";
import { Created, endpoint, type Endpoint } from "./endpoint.ts";

export function whatIfEndpoints({ whatIfs }: Traffic): Endpoint[] {
  const [all, one, answer] = ["/v1/what-ifs", "/v1/what-ifs/:id", SavedWhatIf];
  return [
    endpoint(
      {
        method: "post",
        path: all,
        summary: "Run a what-if, and save it under a name",
        body: SaveRequest,
        answer,
        creates: true,
      },
      async ({ body }) => {
        const { saved, created } = await whatIfs.save(body);
        return created ? new Created(`${all}/${encodeURIComponent(saved.id)}`, saved) : saved;
      },
    ),
    endpoint({ method: "get", path: all, summary: "List the saved what-ifs", answer: WhatIfList }, () => ({
      whatIfs: whatIfs.list().map(figuresOf),
    })),
    endpoint({ method: "get", path: one, summary: "A saved what-if and its result", answer }, ({ id }) =>
      whatIfs.get(id),
    ),
    endpoint({ method: "patch", path: one, summary: "Rename a what-if", body: Renaming, answer }, ({ id, body }) =>
      whatIfs.rename(id, body.name),
    ),
    endpoint({ method: "delete", path: one, summary: "Delete a what-if", answer }, ({ id }) => whatIfs.remove(id)),
    endpoint(
      { method: "post", path: `${one}/run`, summary: "Run a what-if again on the present state", answer },
      async ({ id }) => (await whatIfs.rerun([id]))[0],
    ),
    endpoint(
      {
        method: "post",
        path: "/v1/what-if/comparison",
        summary: "Put saved what-ifs side by side",
        body: ComparisonRequest,
        answer: Comparison,
      },
      async ({ body: { ids, rerun } }) => {
        const fields = ids.map((_, index) => `ids[${index}]`);
        return sideBySide(
          rerun ? await whatIfs.rerun(ids, fields) : ids.map((id, index) => whatIfs.get(id, fields[index])),
        );
      },
    ),
  ];
}
