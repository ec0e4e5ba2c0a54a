// Shows what outlining would do, as a diff against the buffer.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

import * as vscode from "vscode";
import { LanguageClient, RequestType } from "vscode-languageclient/node";

type Target = "cpu" | "cuda";

interface PreviewedFile {
  uri: string;
  text: string;
}

/** The first file is the one that was asked about; a companion may follow. */
const request = new RequestType<
  { uri: string; target: Target; line?: number },
  { files: [PreviewedFile, ...PreviewedFile[]] },
  void
>("depragma/preview");

const scheme = "depragma-preview";

export class Previews implements vscode.TextDocumentContentProvider {
  private readonly texts = new Map<string, string>();
  private count = 0;

  constructor(private readonly client: () => LanguageClient | undefined) {}

  register(): vscode.Disposable[] {
    return [
      vscode.workspace.registerTextDocumentContentProvider(scheme, this),
      vscode.workspace.onDidCloseTextDocument((closed) => {
        this.texts.delete(closed.uri.toString());
      }),
    ];
  }

  provideTextDocumentContent(uri: vscode.Uri): string | undefined {
    return this.texts.get(uri.toString());
  }

  async show(scope: "region" | "file", target: Target): Promise<void> {
    try {
      await this.open(scope, target);
    } catch (error) {
      const why = error instanceof Error ? error.message : String(error);
      void vscode.window.showErrorMessage(`depragma: ${why}`);
    }
  }

  private async open(scope: "region" | "file", target: Target): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const client = this.client();
    if (!editor || !client?.isRunning()) {
      throw new Error(editor ? "the server is not running" : "no file is open");
    }
    const { uri } = editor.document;
    const { files } = await client.sendRequest(request, {
      uri: client.code2ProtocolConverter.asUri(uri),
      target,
      line: scope === "region" ? editor.selection.active.line : undefined,
    });
    const [source, ...companions] = files;
    const name = vscode.workspace.asRelativePath(uri);
    await vscode.commands.executeCommand(
      "vscode.diff",
      uri,
      this.keep(source),
      `${name} ↔ outlined`,
    );
    for (const companion of companions) {
      await vscode.window.showTextDocument(this.keep(companion), {
        viewColumn: vscode.ViewColumn.Beside,
        preserveFocus: true,
      });
    }
  }

  /** A name of its own, so that an earlier preview stays as it was. */
  private keep(file: PreviewedFile): vscode.Uri {
    const query = String(++this.count);
    const uri = vscode.Uri.parse(file.uri).with({ scheme, query });
    this.texts.set(uri.toString(), file.text);
    return uri;
  }
}
