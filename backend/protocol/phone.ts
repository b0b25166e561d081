import { z } from "zod";

export const PhoneAccess = z.object({
  urls: z.array(z.string()).describe("Where a phone can open the driver's app, the likeliest first"),
  qrSvg: z.string().optional().describe("The first of them as a QR code"),
  hint: z.string().optional().describe("What a phone still lacks, and the flags that give it"),
});
export type PhoneAccess = z.infer<typeof PhoneAccess>;
