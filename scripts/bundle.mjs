// Builds static/dist. `npm run build` bundles every static/src/*.js; `npm run build -- viewer` only that one.
import { copyFile, readdir, readFile, rename, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const named = process.argv.slice(2).map((name) => `${name}.js`);
const entries = named.length ? named : (await readdir("static/src")).filter((file) => file.endsWith(".js"));

await build({
  entryPoints: entries.map((file) => `static/src/${file}`),
  outdir: "static/dist",
  bundle: true,
  minify: true,
  format: "esm",
  loader: { ".svg": "dataurl" },
  logLevel: "warning",
});

await copyFile("static/src/logo.svg", "static/dist/logo.svg");

// The `icon` template tag reads this table, so an installed package needs no node_modules.
const nodes = JSON.parse(await readFile("node_modules/@tabler/icons/tabler-nodes-outline.json"));
const element = ([tag, attributes]) =>
  `<${tag} ${Object.entries(attributes).map(([name, value]) => `${name}="${value}"`).join(" ")}/>`;
const icons = Object.entries(nodes).map(([name, parts]) => [name, parts.map(element).join("")]);
// Renamed into place, so that a running server never reads half of it.
const draft = `static/dist/icons.${process.pid}.tmp`;
await writeFile(draft, JSON.stringify(Object.fromEntries(icons)));
await rename(draft, "static/dist/icons.json");
