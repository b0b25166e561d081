import { expect, test } from "vitest";
import { memorySharesOf } from "../../../backend/queries/engines.ts";

test.each([
  { topMb: 0, commonMb: 0, top: 400, common: 400 },
  { topMb: 30, commonMb: 50, top: 350, common: 370 },
  { topMb: 30, commonMb: 370, top: 300, common: 370 },
  { topMb: 390, commonMb: 390, top: 300, common: 100 },
])("of 400 MB, threads that hold $topMb and $commonMb may have $top and $common", ({ topMb, commonMb, ...shares }) => {
  expect(memorySharesOf(400, topMb * 2 ** 20, commonMb * 2 ** 20)).toEqual(shares);
});
