// Fava loads this on every page. The rest is fetched only when the Ask page is opened.
export default {
  async onExtensionPageLoad() {
    const root = document.getElementById("ask");
    if (!root) return;
    try {
      const { show } = await import("../extension/Ask/page.js");
      show(root);
    } catch (error) {
      root.querySelector("#ask-result").textContent =
        `The page could not be loaded (${error.message}). Reload it to try again.`;
    }
  },
};
