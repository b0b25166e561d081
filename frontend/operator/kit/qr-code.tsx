import { renderSVG } from "uqr";

export function QrCode({ link }: { link: string }) {
  return (
    <img
      class="qr-code"
      src={`data:image/svg+xml,${encodeURIComponent(renderSVG(link, { border: 4 }))}`}
      alt="The link as a QR code"
    />
  );
}
