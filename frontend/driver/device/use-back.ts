import { useEffect, useRef } from "preact/hooks";

/** While a sheet is open, Escape and the phone's back gesture close it and do not leave the app. */
export function useBack(open: boolean, onBack: () => void): void {
  const latest = useRef({ open, onBack });
  latest.current = { open, onBack };

  // One entry of history stands for all sheets. It is put back after each use, for as long as any is open.
  useEffect(() => {
    if (open && history.state !== "sheet") history.pushState("sheet", "");
  });
  useEffect(() => {
    const back = () => latest.current.open && latest.current.onBack();
    const escape = ({ key }: KeyboardEvent) => key === "Escape" && back();
    addEventListener("popstate", back);
    addEventListener("keydown", escape);
    return () => {
      removeEventListener("popstate", back);
      removeEventListener("keydown", escape);
    };
  }, []);
}
