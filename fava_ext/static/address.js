// The URL holds all that the page shows, so links, reloads and the back button need no other state.

const OWN = ["q", "after", "reading", "accounts", "period"];

export function current() {
  const params = new URLSearchParams(location.search);
  return {
    q: params.get("q"),
    after: params.getAll("after"),
    reading: params.get("reading"),
    accounts: params.getAll("accounts"),
    period: params.get("period"),
  };
}

/** The page's URL for `asked`, under Fava's present filters. */
export function urlFor(asked = {}) {
  const url = new URL(location.href);
  url.hash = "";
  for (const name of OWN) {
    url.searchParams.delete(name);
    for (const value of [asked[name]].flat()) if (value) url.searchParams.append(name, value);
  }
  return url;
}

export function urlWith(name, value) {
  const url = new URL(location.href);
  url.hash = "";
  if (value) url.searchParams.set(name, value);
  else url.searchParams.delete(name);
  return url;
}

/** Goes through Fava's router, which follows links and must know the URL to keep its filters. */
export function go(url) {
  const link = Object.assign(document.createElement("a"), { href: url, hidden: true });
  document.body.append(link);
  link.click();
  link.remove();
}

/** Fava labels bars by the interval in the URL. This sets it without a step in the history. */
export function useInterval(interval) {
  if ((new URLSearchParams(location.search).get("interval") ?? "month") === interval) return;
  history.replaceState(null, "", urlWith("interval", interval === "month" ? "" : interval));
  dispatchEvent(new PopStateEvent("popstate"));
}
