import { openPage } from "../support/browser.ts";

/**
 * One tab for a file's tests, since a new one starts a process and compiles the page again. A test that gives
 * `options` has a tab of its own.
 */
export function keptTab(browser) {
  let kept;
  return {
    async open(url, options) {
      if (options) return openPage(browser, url, options);
      if (!kept) return (kept = await openPage(browser, url));
      kept.faults.length = 0;
      await kept.page.goto(url);
      await kept.page.locator(".layer-roads canvas").first().waitFor();
      return kept;
    },
    /** Another site, or a blank page, would end the tab's process. */
    leave: (page) => (page === kept?.page ? page.goto(new URL("/healthz", page.url()).href) : page.close()),
  };
}
