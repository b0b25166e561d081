/** From a logical plan to the boxes that run it. */
import type { Advice } from "../optimize/advice.ts";
import type { Relation } from "../plan/relation.ts";
import type { Built } from "./built.ts";
import { buildDistinct, buildGroup, buildOperator, buildTop } from "./groups.ts";
import { buildJoin } from "./joins.ts";
import { buildSample, buildStream, buildWindow } from "./lifetimes.ts";
import { buildFilter, buildProject, buildUnion } from "./rows.ts";

export function build(relation: Relation, advice: Advice): Built {
  if (relation.kind === "scan") return { plan: { source: relation.source.name }, layout: relation.fields };
  if (relation.kind === "join") return buildJoin(relation, advice, build);
  if (relation.kind === "union")
    return buildUnion(
      relation.inputs.map((input) => build(input, advice)),
      relation.fields,
    );
  const input = build(relation.input, advice);
  switch (relation.kind) {
    case "filter":
      return buildFilter(input, relation.conjuncts, advice);
    case "project":
      return buildProject(input, relation.outputs);
    case "group":
      return buildGroup(input, relation, advice);
    case "distinct":
      return buildDistinct(input);
    case "top":
      return buildTop(input, relation);
    case "window":
      return buildWindow(input, relation, advice);
    case "sample":
      return buildSample(input, relation.percent);
    case "stream":
      return buildStream(input, relation.streamer);
    case "operator":
      return buildOperator(input, relation);
  }
}
