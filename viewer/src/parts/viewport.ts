import { useLayoutEffect, useRef, useState } from 'preact/hooks';

/** The size and scroll position of the element that gets `ref`. */
export function useViewport() {
  const ref = useRef<HTMLDivElement>(null);
  const [view, setView] = useState({ width: 0, height: 0, top: 0, left: 0 });
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return undefined;
    const measure = () => {
      const { clientWidth: width, clientHeight: height, scrollTop, scrollLeft } = element;
      const next = { width, height, top: scrollTop, left: scrollLeft };
      setView(old => JSON.stringify(old) === JSON.stringify(next) ? old : next);
    };
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener('scroll', measure);
    measure();
    return () => {
      observer.disconnect();
    };
  }, []);
  return { ref, ...view };
}

/** Calls `move` until the button that `down` pressed is let go. */
export function drag(down: PointerEvent, move: (event: PointerEvent, isLast: boolean) => void) {
  if (down.button !== 0) return;
  const listening = new AbortController();
  const { signal } = listening;
  addEventListener('pointermove', (event) => { move(event, false); }, { signal });
  for (const end of ['pointerup', 'pointercancel'] as const) {
    addEventListener(end, (event) => {
      listening.abort();
      move(event, true);
    }, { signal });
  }
}
