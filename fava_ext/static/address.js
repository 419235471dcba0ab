// The URL holds all that the page shows, so links, reloads and the back button need no other state.

const OWN = ["q", "after", "after_as", "reading", "accounts", "period", "query", "as", "draft", "added"];

/** A correction that takes the place of any other begins with this. */
export const UNCORRECTED = { reading: null, accounts: [], period: null, query: null };

export function current() {
  const params = new URLSearchParams(location.search);
  return {
    q: params.get("q") ?? (params.get("query") ? "" : null),
    after: params.getAll("after"),
    afterAs: params.getAll("after").map((_, index) => params.getAll("after_as")[index] ?? ""),
    reading: params.get("reading"),
    accounts: params.getAll("accounts"),
    period: params.get("period"),
    query: params.get("query"),
    as: params.get("as"),
    draft: params.get("draft"),
  };
}

/** The page's URL for `asked`, under Fava's present filters. */
export function urlFor(asked = {}) {
  const url = new URL(location.href);
  url.hash = "";
  for (const name of OWN) {
    url.searchParams.delete(name);
    for (const value of [asked[name]].flat()) {
      // A query that was given without a question is a turn too.
      if (value || (name === "after" && value === "")) url.searchParams.append(name, value);
    }
  }
  // One for each earlier question, so the empty ones keep their places.
  if (asked.afterAs?.some(Boolean)) for (const how of asked.afterAs) url.searchParams.append("after_as", how);
  return url;
}

/** A question's correction as one text, in which its follow-ups carry it. */
export function packed({ reading, accounts, period, query }) {
  const pairs = [["reading", reading], ...accounts.map((name) => ["accounts", name]), ["period", period], ["query", query]];
  return String(new URLSearchParams(pairs.filter(([, value]) => value)));
}

/** The conversation as it stood at its earlier question number `index`. */
export function earlierTurn({ after, afterAs }, index) {
  const how = new URLSearchParams(afterAs[index]);
  const [reading, period, query] = ["reading", "period", "query"].map((name) => how.get(name));
  const correction = { reading, accounts: how.getAll("accounts"), period, query };
  return { q: after[index], after: after.slice(0, index), afterAs: afterAs.slice(0, index), ...correction };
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
