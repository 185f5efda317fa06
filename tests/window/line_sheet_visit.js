// node line_sheet_visit.js MODULES CHROMIUM PAGE FOLDER LIBRARY_URL CLICKS
// Clicks through a line sheet's colorways, with its library and without, and prints it to PDF.
// Pictures land in FOLDER, and what was seen is printed as JSON.
const path = require("path");
const { pathToFileURL } = require("url");

const [modules, executablePath, sheet, folder, libraryUrl, clicks] = process.argv.slice(2);
const { chromium } = require(path.join(modules, "playwright-core"));
const library = path.join(modules, "@google/model-viewer/dist/model-viewer.min.js");

async function visit(browser, name, hasLibrary) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 800 } });
  const seen = { requests: [], errors: [], shown: [] };
  page.setDefaultTimeout(120000);
  page.on("pageerror", (error) => seen.errors.push(error.message));
  page.on("dialog", (dialog) => (seen.errors.push(dialog.message()), dialog.dismiss()));
  await page.route(/^https?:/, (route) => {
    const url = route.request().url();
    seen.requests.push(url);
    if (!hasLibrary || url !== libraryUrl) return route.abort();
    return route.fulfill({ path: library, headers: { "access-control-allow-origin": "*" } });
  });
  await page.addInitScript(noteVariants);
  await page.goto(pathToFileURL(sheet).href);
  const buttons = (await page.locator("nav button").all()).slice(0, clicks);
  if (hasLibrary && buttons.length) await page.waitForSelector("#viewer.loaded");
  for (const [number, button] of buttons.entries()) {
    await button.click();
    if (hasLibrary) await page.locator("model-viewer").evaluate(drawn);
    await page.locator(".stage").screenshot({ path: path.join(folder, `${name}-${number}.png`) });
    seen.shown.push(await page.locator("[aria-pressed=true]").textContent());
  }
  seen.title = await page.title();
  seen.isLoaded = (await page.locator("#viewer.loaded").count()) > 0;
  await page.screenshot({ path: path.join(folder, `${name}.png`), fullPage: true });
  // As the print dialog starts out: without backgrounds.
  if (hasLibrary) await page.pdf({ path: path.join(folder, "sheet.pdf"), format: "A4" });
  await page.close();
  return seen;
}

function noteVariants() {
  const note = ({ target }) => (target.applied = target.variantName);
  for (const kind of ["load", "variant-applied"]) document.addEventListener(kind, note, true);
}

async function drawn(model) {
  while (model.applied !== model.getAttribute("variant-name")) {
    await new Promise(requestAnimationFrame);
  }
  for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
}

(async () => {
  const args = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"];
  const browser = await chromium.launch({ executablePath, args });
  try {
    const online = await visit(browser, "online", true);
    console.log(JSON.stringify({ online, offline: await visit(browser, "offline", false) }));
  } finally {
    await browser.close();
  }
})();
