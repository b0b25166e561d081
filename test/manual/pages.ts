/** The manual's pages, taken apart into fenced blocks and the prose between them. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

const FENCE = /^( *)(`{3,}|~{3,})(.*)\n([^]*?)^ *\2 *$/gm;

export function pageOf(path, markdown = readFileSync(join(ROOT, path), "utf8")) {
  const blocks = [...markdown.matchAll(FENCE)].map(({ 1: indent, 3: language, 4: text, index }) => ({
    language: language.trim(),
    text: text.replace(new RegExp(`^${indent}`, "gm"), ""),
    before: markdown.slice(0, index).trimEnd(),
    where: `${path}:${markdown.slice(0, index).split("\n").length}`,
  }));
  return { path, blocks, prose: markdown.replace(FENCE, "") };
}

export function allPages() {
  const within = (folder) =>
    readdirSync(join(ROOT, folder), { recursive: true }).flatMap((name) =>
      name.endsWith(".md") ? `${folder}/${name}` : [],
    );
  return ["README.md", ...["docs", "data", "examples"].flatMap(within)].map((path) => pageOf(path));
}

export const codeSpansOf = ({ prose }) =>
  [...prose.matchAll(/`([^`]+)`/g)].map(([, code]) => code.replace(/\s+/g, " "));

/** As GitHub makes them. */
function anchorsOf({ prose }) {
  const slugs = [...prose.matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier ? `${slug}-${earlier}` : slug;
  });
}

/** Those within the repository, each with its file's path from the root. */
export function linksOf({ path, prose }) {
  const found = prose.replace(/`[^`]+`/g, "").matchAll(/\]\(([^)\s]+)|\b(?:src|href)="([^"]+)|^\[[^\]]+\]: (\S+)/gm);
  const targets = [...found].map((match) => match.slice(1).find(Boolean)).filter((target) => !/^\w+:/.test(target));
  return targets.map((target) => {
    const [file, anchor] = decodeURI(target).split("#");
    return { target, anchor, file: file ? join(dirname(path), file) : path };
  });
}

export function brokenLinksOf(page) {
  const leadsSomewhere = ({ file, anchor }) =>
    file === page.path
      ? !anchor || anchorsOf(page).includes(anchor)
      : existsSync(join(ROOT, file)) && (!anchor || anchorsOf(pageOf(file)).includes(anchor));
  return linksOf(page).flatMap((link) => (leadsSomewhere(link) ? [] : link.target));
}
