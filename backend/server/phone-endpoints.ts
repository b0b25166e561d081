import { renderSVG } from "uqr";
import { PhoneAccess } from "../protocol/phone.ts";
import { endpoint, type Endpoint } from "./endpoint.ts";

/** `access` is asked each time, since a laptop's addresses change with its network. */
export function phoneEndpoints(access: () => Omit<PhoneAccess, "qrSvg">): Endpoint[] {
  return [
    endpoint(
      { method: "get", path: "/v1/phone", summary: "How a phone can open the driver's app", answer: PhoneAccess },
      () => {
        const { urls, hint } = access();
        return { urls, qrSvg: urls.length > 0 ? renderSVG(urls[0], { border: 4 }) : undefined, hint };
      },
    ),
  ];
}
