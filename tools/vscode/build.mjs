// Bundles the extension into dist, with the licences of all that is in it.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

import { buildSync } from "esbuild";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";

const { metafile } = buildSync({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  metafile: true,
  platform: "node",
  target: "node18",
  external: ["vscode"],
});

const packages = new Set(
  Object.keys(metafile.inputs).flatMap(
    (path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
  ),
);
const licences = [readFileSync("../../LICENSE", "utf8")];
for (const folder of packages) {
  const name = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  licences.push(`${folder}:\n\n${readFileSync(`${folder}/${name}`, "utf8")}`);
}
writeFileSync("dist/LICENSE.txt", licences.join(`\n${"-".repeat(80)}\n`));
