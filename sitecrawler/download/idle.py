"""Tells when a page in the browser has nothing under way, so that there is no need to wait and see if its text changes.

The answer is yes only for a page that has requested nothing, has no timer about to fire, and has used none of the
listed browser features whose work ends later. Every other page gets the full wait.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from playwright.async_api import CDPSession

# Runs before each page's own scripts.
WATCH = """{
  const {setTimeout, requestAnimationFrame, requestIdleCallback} = window, now = performance.now.bind(performance);
  const awaited = new Map();  // when each timer or callback is next due
  const horizon = 3000;  // ms; no wait for a page that has its text lasts that long
  let isUnsure = false;
  const watch = (start, stop, kind) => {
    const begin = window[start], end = window[stop];
    window[start] = (callback, delay, ...rest) => {
      if (typeof callback != "function") { isUnsure = true; return begin(callback, delay, ...rest); }
      const plan = () => awaited.set(kind + id, now() + (kind == "timer" && delay | 0));
      const id = begin((...given) => {
        if (start == "setInterval") plan(); else awaited.delete(kind + id);
        callback.apply(window, given);
      }, delay, ...rest);
      plan();
      return id;
    };
    window[stop] = id => { awaited.delete(kind + id); end(id); };
  };
  watch("setTimeout", "clearTimeout", "timer");
  watch("setInterval", "clearInterval", "timer");
  watch("requestAnimationFrame", "cancelAnimationFrame", "frame");
  watch("requestIdleCallback", "cancelIdleCallback", "idle");

  const laterWork = `Atomics Audio AudioContext Blob BroadcastChannel caches CompressionStream cookieStore
    createImageBitmap crypto DecompressionStream EventSource File FileReader FontFace Image indexedDB
    IntersectionObserver navigator open PerformanceObserver scheduler SharedWorker WebAssembly WebSocket Worker`;
  for (const name of laterWork.split(/\\s+/).filter(name => Object.hasOwn(window, name))) {
    const {writable, set, enumerable} = Object.getOwnPropertyDescriptor(window, name);
    let value = window[name];
    const get = () => { isUnsure = true; return value; };
    Object.defineProperty(window, name, {get, set: writable || set ? other => value = other : undefined, enumerable});
  }
  const notice = (owner, name, matters = () => true) => owner[name] = new Proxy(owner[name], {
    apply(method, self, given) { isUnsure ||= matters(...given); return Reflect.apply(method, self, given); },
  });
  notice(AbortSignal, "timeout");
  notice(HTMLCanvasElement.prototype, "toBlob");
  notice(Element.prototype, "attachShadow");  // the checks below cannot see into a shadow root
  // A scroll handler may be throttled, and ignore a scroll that comes right after the page has loaded.
  notice(EventTarget.prototype, "addEventListener", type => type === "scroll" || type === "scrollend");
  window.navigation?.addEventListener("navigate", () => isUnsure = true);

  const isClear = () => !isUnsure && document.readyState == "complete" && !window.frames.length
    && ![...awaited.values()].some(due => due < now() + horizon) && !document.getAnimations().length
    && !document.querySelector("meta[http-equiv=refresh i], audio, video") && !window.onscroll && !document.onscroll
    && ![...document.querySelectorAll("*")].some(element => element.shadowRoot || element.onscroll);
  const soon = start => new Promise(done => { start(() => done(true)); setTimeout(done, 100, false); });
  window.sitecrawlerWatch = {
    // An idle callback comes only when no other task is queued.
    isWorking: async () => !await soon(requestIdleCallback),
    // The frame lets the page's observers run first.
    isIdle: async () => isClear() && await soon(requestAnimationFrame) && await soon(requestIdleCallback) && isClear(),
  };
}"""


class IdleWatch:
    def __init__(self, session: "CDPSession") -> None:
        self._session = session
        self._has_requested = False

    async def start(self) -> None:
        self._session.on("Network.requestWillBeSent", self._note_request)
        await self._session.send("Network.enable", {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0})

    def reset(self) -> None:
        """Forgets the requests so far, which the caller has waited for."""
        self._has_requested = False

    async def is_idle(self) -> bool:
        return not self._has_requested and await self._ask("isIdle") and not self._has_requested

    async def is_working(self) -> bool:
        """Whether scripts keep the page occupied, as a framework's do while they prepare a large update."""
        return await self._ask("isWorking")

    async def _ask(self, question: str) -> bool:
        # Through the session that reports the requests, so that any made before the answer is heard of before it.
        call = {"expression": f"window.sitecrawlerWatch?.{question}()", "awaitPromise": True}
        return (await self._session.send("Runtime.evaluate", call))["result"].get("value") is True

    def _note_request(self, event: dict[str, Any]) -> None:
        self._has_requested |= event.get("type") not in ("Document", "Other")  # the page itself, and its icon
