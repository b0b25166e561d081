declare module "osrm-text-instructions" {
  interface Options {
    legIndex?: number;
    waypointName?: string;
    legCount?: number;
    formatToken?: (token: string, value: string) => string;
  }
  export default function instructions(version: "v5"): {
    compile(language: string, step: object, options?: Options): string;
  };
}

declare module "osrm-text-instructions/languages.js" {
  const languages: { supportedCodes: string[]; instructions: Record<string, object> };
  export default languages;
}
