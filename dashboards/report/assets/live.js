// A served page asks for itself again and again, and takes over the parts that changed.

/**
 * @param {() => Record<string, string>} query what to add to the request
 * @param {(page: Document) => Promise<void>} updated is called with each new version of the page
 */
function keepLive(query = () => ({}), updated = async () => {}) {
  const leastPause = 2000;
  let version = document.body.dataset.version;
  if (!version) return; // a file

  /** @returns {Promise<string>} why the page is out of date, or "" */
  async function refresh() {
    // The origin leaves out a user name and password, which fetch refuses.
    const url = new URL(location.pathname + location.search, location.origin);
    for (const [name, value] of Object.entries(query())) url.searchParams.set(name, value);
    const reply = await fetch(url, { cache: "no-store", headers: { "If-None-Match": version } });
    if (reply.status === 304) return "";
    if (reply.status === 404) return "This campaign has been deleted.";
    if (!reply.ok) return `The server answers: ${(await reply.text()).trim()}.`;
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    for (const part of document.querySelectorAll("[data-live]")) {
      const fresh = page.getElementById(part.id);
      if (part.innerHTML !== fresh.innerHTML) part.replaceChildren(...fresh.childNodes);
    }
    version = page.body.dataset.version;
    await updated(page);
    return "";
  }

  async function poll() {
    const began = performance.now();
    const problem = await refresh().catch(() => "The server does not answer.");
    byId("offline").textContent = problem && `${problem} This page shows what it last knew, and keeps trying.`;
    // A campaign whose page is slow to make is asked less often.
    setTimeout(poll, problem ? leastPause : Math.max(leastPause, 10 * (performance.now() - began)));
  }
  setTimeout(poll, leastPause);
}
