// The Reports page. The URL's `report` holds the request, so links and the back button work.

import { go, urlWith } from "./address.js";
import { box, el, fill } from "./dom.js";
import { settled } from "./loading.js";
import { reportView } from "./report.js";

const DEFAULT = { report: "review" };

function requested() {
  try {
    const request = JSON.parse(new URLSearchParams(location.search).get("report"));
    return request?.report ? request : DEFAULT;
  } catch {
    return DEFAULT;
  }
}

const urlOf = (request) => urlWith("report", JSON.stringify(request));

/** An empty field leaves the request's default. */
function withField(request, { name, value, dataset }) {
  const { [name]: _, ...rest } = request;
  const text = value.trim();
  if (!text) return rest;
  const read = { number: Number, list: () => text.split(/[\s,]+/).filter(Boolean) }[dataset.type];
  return { ...rest, [name]: read ? read(text) : text };
}

function setUpForm(root, request) {
  for (const tab of root.querySelectorAll("[data-report]")) {
    tab.href = urlOf({ report: tab.dataset.report });
    tab.setAttribute("aria-current", tab.dataset.report === request.report);
  }
  for (const label of root.querySelectorAll("[data-for]")) {
    label.hidden = !label.dataset.for.split(" ").includes(request.report);
    const field = label.querySelector("[name]");
    if (field.name in request) field.value = [request[field.name]].flat().join(", ");
    field.addEventListener("change", () => go(urlOf(withField(request, field))));
  }
  const currency = root.querySelector("#reports-conversion");
  currency.value = new URLSearchParams(location.search).get("conversion") ?? "";
  currency.addEventListener("change", () => go(urlWith("conversion", currency.value)));
}

export async function show(root) {
  const request = requested();
  const result = root.querySelector("#reports-result");
  setUpForm(root, request);
  try {
    const status = await settled(result, true);
    if (!status) return;
    if (status.state === "failed") throw new Error(status.message);
    fill(result, await reportView(request, (next) => go(urlOf(next))));
  } catch (error) {
    fill(result, box("fault", el("p", { role: "alert" }, error.message)));
  }
  result.setAttribute("aria-busy", false);
}
