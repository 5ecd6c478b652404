// Keeps the parts marked data-live current, and says so when it cannot. htmx makes the requests.
import { morph } from "./morph.js";

const isLive = (element) => element.matches("[data-live]");
const polls = (element) => element.matches('[hx-trigger*="every"]');

// Nobody looks at a hidden tab, so it asks for nothing.
document.addEventListener("htmx:beforeRequest", (event) => {
  if (document.hidden && polls(event.target)) event.preventDefault();
});
document.addEventListener("visibilitychange", refresh);

function refresh() {
  [...document.querySelectorAll("[data-live]")].filter(polls).forEach((part) => htmx.trigger(part, "refresh"));
}

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const part = detail.target;
  if (!detail.shouldSwap || !isLive(part)) return;
  detail.shouldSwap = false;
  // Nothing may move from under a pressed mouse button. The next poll brings the change.
  if (polls(part) && part.matches(":active")) return;

  const page = new DOMParser().parseFromString(detail.serverResponse, "text/html");
  const fresh = page.getElementById(part.id) ?? page.body;
  morph(part, fresh);
  if (fresh.hasAttribute("hx-get")) part.setAttribute("hx-get", fresh.getAttribute("hx-get"));
  htmx.process(part);
});

// htmx is silent about a request that fails, is refused or hangs.
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  const { target, xhr } = detail;
  const trouble = troubleOf(xhr);
  if (target.id === "live") {
    say(document.getElementById("stale"), trouble && `This page is out of date. ${trouble}`);
  } else if (isLive(target)) {
    say(target.querySelector("[role=alert]"), trouble && `This part is out of date. ${trouble}`);
  } else if (trouble) {
    const unsure = xhr.status === 0 ? " The request may still be carried out." : "";
    say(target, trouble + unsure);
  } else {
    refresh();
  }
});

function troubleOf(xhr) {
  if (xhr.status >= 200 && xhr.status < 300) return "";
  // Anything but plain text comes from a proxy, or from nobody.
  const fromGateway = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  return fromGateway ? xhr.responseText : "The gateway does not answer.";
}

/** Writing the same text again would drop its selection, and a screen reader would repeat it. */
function say(banner, text) {
  if (banner && banner.textContent !== text) banner.textContent = text;
}
