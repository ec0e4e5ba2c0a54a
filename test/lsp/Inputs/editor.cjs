// editor.cjs EXTENSION FILE: stands in for VS Code with the file open, and prints
// the right side of the diff that the extension's preview opens.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

const assert = require("node:assert");
const { readFileSync } = require("node:fs");
const Module = require("node:module");
const { resolve } = require("node:path");
const { pathToFileURL } = require("node:url");

/** Has `known`'s members, and for any other something that does nothing. */
function lenient(known = function () {}) {
  return new Proxy(known, {
    get: (target, name) =>
      name in target || typeof name === "symbol" || name === "then"
        ? target[name]
        : lenient(),
    apply: () => lenient(),
    construct: () => lenient(),
  });
}

function uri(text) {
  return {
    scheme: text.split(":")[0],
    toString: () => text,
    with: ({ scheme, query }) => uri(`${text.replace(/^\w+/, scheme)}?${query}`),
  };
}

const [folder, file] = process.argv.slice(2).map((each) => resolve(each));
const document = {
  uri: uri(pathToFileURL(file).href),
  languageId: "c",
  version: 1,
  getText: () => readFileSync(file, "utf8"),
};
const commands = {};
const providers = {};
const watched = [];
const vscode = lenient({
  version: "1.82.0",
  env: { appName: "a stand-in", language: "en" },
  Uri: { parse: uri },
  CodeActionKind: lenient({}),
  languages: lenient({ match: () => 1 }),
  commands: {
    registerCommand: (name, run) => (commands[name] = run),
    executeCommand(name, before, after) {
      assert.deepStrictEqual([name, before], ["vscode.diff", document.uri]);
      const provider = providers[after.scheme];
      process.stdout.write(provider.provideTextDocumentContent(after));
    },
  },
  window: lenient({
    activeTextEditor: { document },
    showErrorMessage: assert.fail,
    tabGroups: lenient({ all: [] }),
    visibleTextEditors: [],
  }),
  workspace: lenient({
    workspaceFolders: undefined,
    rootPath: undefined,
    textDocuments: [document],
    notebookDocuments: [],
    asRelativePath: String,
    createFileSystemWatcher(pattern) {
      watched.push(pattern);
      return lenient();
    },
    getConfiguration: () => ({ get: (_, fallback) => fallback }),
    registerTextDocumentContentProvider: (scheme, provider) =>
      (providers[scheme] = provider),
  }),
});

const load = Module._load;
Module._load = (name, ...rest) =>
  name === "vscode" ? vscode : load(name, ...rest);

async function main() {
  const manifest = require(`${folder}/package.json`);
  const extension = require(resolve(folder, manifest.main));
  await extension.activate({ subscriptions: [] });
  assert.deepStrictEqual(
    Object.keys(commands),
    manifest.contributes.commands.map((each) => each.command),
  );
  await commands["depragma.previewFile"]();
  assert(watched.includes("**/compile_commands.json"));
  await extension.deactivate();
}

main();
