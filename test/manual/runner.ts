import { judgeBlock } from "./blocks.ts";
import { checkCommandInProse, judgeCommand } from "./commands.ts";
import { codeSpansOf } from "./pages.ts";
import { checkRoute } from "./requests.ts";
import { interpret } from "./shell.ts";

/**
 * Goes through a page as its reader would, in one shell. Each example gives an entry with its `output`, or the `reason`
 * why it was not run, or its `fault`.
 */
export async function runPage(page, setting) {
  const entries = [];
  async function note(where, example, judge) {
    const verdict = await (async () => judge())().catch(({ message }) => ({ fault: message }));
    if (verdict) entries.push({ where, example, ...verdict });
    return verdict?.output ?? "";
  }

  // A command of our own begins each block, so that the others are judged in their turn.
  const script = page.blocks.map(
    ({ language, text }, index) => `next-block ${index}\n${language === "sh" ? text : ""}`,
  );
  let block;
  async function handle(command) {
    const { words } = command;
    if (words[0] !== "next-block")
      return note(block.where, words.join(" "), () => judgeCommand(command, { ...setting, block }));
    block = page.blocks[words[1]];
    return block.language === "sh"
      ? ""
      : note(block.where, block.text.split("\n")[0], () => judgeBlock(block, setting));
  }
  await note(page.path, "its shell", () => interpret(script.join(""), setting.folder, handle));

  for (const code of codeSpansOf(page)) {
    const [, method, address] = /^(GET|POST|PUT|PATCH|DELETE) (\/(?!\{)\S+)$/.exec(code) ?? [];
    await note(page.path, code, () => (method ? checkRoute(method, address, setting) : checkCommandInProse(code)));
  }
  return entries;
}
