/**
 * The headers that every answer has. A page may load only this server's own files, with no inline script or style and no
 * `eval`, so text that has slipped into one can neither run nor send anything away. `backdrops` may give it images too.
 */
export function policyHeaders(backdrops: readonly string[] = []): Record<string, string> {
  const policy = [
    "default-src 'none'",
    ...["script", "style", "font", "connect", "worker", "manifest"].map((kind) => `${kind}-src 'self'`),
    ["img-src 'self' data:", ...backdrops].join(" "),
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ];
  return {
    "content-security-policy": policy.join("; "),
    // Some tile servers refuse a request that names no site. The rest of an address says what is being looked at.
    "referrer-policy": "strict-origin",
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
  };
}
