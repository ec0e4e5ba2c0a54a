//===- Answers.h - The answers that need no parse ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_TOOLS_LSP_ANSWERS_H
#define DEPRAGMA_TOOLS_LSP_ANSWERS_H

#include "Document.h"
#include "Outline.h"

namespace depragma::editor {

/// What the client can do, as far as the answers depend on it.
struct ClientCapabilities {
  bool ResolvesEdits = false;
  bool TakesVersions = false;
  bool CreatesFiles = false;
  bool RefreshesHints = false;
  bool WatchesFiles = false;

  static ClientCapabilities from(const json::Value &InitializeParams);
};

/// The command for a client that cannot ask for an action's edit.
inline constexpr llvm::StringLiteral OutlineCommand = "depragma.outline";

/// The members of `CodeActionParams` that matter here. LLVM's own would refuse
/// the request for another server's diagnostic that it cannot read.
struct ActionParams {
  protocol::TextDocumentIdentifier Which;
  protocol::Range Where;
  /// The kinds that are wanted. Empty for all.
  std::vector<std::string> Only;
};
bool fromJSON(const json::Value &Value, ActionParams &Result, json::Path Path);

json::Value hoverAt(const Document &Doc, protocol::Position Where);
json::Value hintsIn(const Document &Doc, const protocol::Range &Where);
json::Value actionsAt(const Document &Doc, const ActionParams &Params,
                      const ClientCapabilities &Client);

/// A `WorkspaceEdit` for `Files`, which are as `outline` gives them.
json::Value workspaceEdit(const json::Array &Files, const OpenFile &Open,
                          const ClientCapabilities &Client);

} // namespace depragma::editor

#endif
