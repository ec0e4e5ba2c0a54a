// Starts `depragma lsp`, and adds the commands.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { Previews } from "./preview";

let client: LanguageClient | undefined;

async function restart(output: vscode.OutputChannel): Promise<void> {
  await deactivate();
  const settings = vscode.workspace.getConfiguration("depragma");
  const command = settings.get("path", "depragma");
  client = new LanguageClient(
    "depragma",
    { command, args: ["lsp", ...settings.get<string[]>("arguments", [])] },
    {
      documentSelector: [
        { scheme: "file", language: "c" },
        { scheme: "file", language: "cpp" },
      ],
      outputChannel: output,
    },
  );
  try {
    await client.start();
  } catch {
    void vscode.window.showErrorMessage(
      `Cannot start '${command} lsp'. Check the settings ` +
        "depragma.path and depragma.arguments.",
    );
  }
}

export async function activate(
  context: vscode.ExtensionContext,
): Promise<void> {
  const output = vscode.window.createOutputChannel("depragma");
  const previews = new Previews(() => client);
  const commands = {
    "depragma.previewRegion": () => previews.show("region", "cpu"),
    "depragma.previewFile": () => previews.show("file", "cpu"),
    "depragma.previewRegionAsCuda": () => previews.show("region", "cuda"),
    "depragma.previewFileAsCuda": () => previews.show("file", "cuda"),
    "depragma.restart": () => restart(output),
  };
  context.subscriptions.push(
    output,
    ...previews.register(),
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(name, run),
    ),
    vscode.workspace.onDidChangeConfiguration(async (event) => {
      if (event.affectsConfiguration("depragma")) {
        await restart(output);
      }
    }),
  );
  await restart(output);
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) {
    await client.stop();
  }
  client = undefined;
}
