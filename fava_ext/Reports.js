// Fava loads this on every page. The rest is fetched only when the Reports page is opened.
export default {
  async onExtensionPageLoad() {
    const root = document.getElementById("reports");
    if (!root) return;
    try {
      const { show } = await import("../extension/Reports/reports-page.js");
      show(root);
    } catch (error) {
      root.querySelector("#reports-result").textContent =
        `The page could not be loaded (${error.message}). Reload it to try again.`;
    }
  },
};
