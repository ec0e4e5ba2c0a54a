//===- Reporter.h - Our diagnostics, through Clang's ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_DIRECTIVE_REPORTER_H
#define DEPRAGMA_DIRECTIVE_REPORTER_H

#include "clang/Basic/Diagnostic.h"
#include "llvm/ADT/Twine.h"

namespace depragma {

/// What `-w` and the `-W` flags make of the warning `-Wdepragma-Name`: that it
/// is ignored, a warning or an error.
clang::DiagnosticsEngine::Level
warningLevel(const clang::DiagnosticOptions &Options, llvm::StringRef Name);

/// What a parse of prepared text needs, to speak of the text that was written.
class History {
public:
  virtual ~History() = default;
  /// The user's own place for `Where`. That may be in a buffer that the parse
  /// did not read, which has its file's name.
  virtual clang::SourceLocation trace(clang::SourceLocation Where) = 0;
  /// Whether no earlier parse has given this warning.
  virtual bool isNews(clang::SourceLocation Where, llvm::StringRef Warning) = 0;
};

class Reporter {
public:
  /// Takes over warnings from `Engine`: Clang's own are the real compiler's
  /// business. With `Quiet`, ours are not shown either.
  Reporter(clang::DiagnosticsEngine &Engine, bool Quiet);

  /// Returns false, so that a failing check can `return Report.error(...)`.
  bool error(clang::SourceLocation Where, const llvm::Twine &Message,
             const clang::FixItHint &Fix = {});
  /// `Name` follows `-Wdepragma-`.
  void warning(clang::SourceLocation Where, llvm::StringRef Name,
               const llvm::Twine &Message);
  void note(clang::SourceLocation Where, const llvm::Twine &Message);
  /// Refuses valid input that this release cannot translate.
  bool unsupported(clang::SourceLocation Where, const llvm::Twine &What) {
    return error(Where, What + " is not translated yet");
  }

  bool failed() const { return Trial ? *Trial : Engine.hasErrorOccurred(); }

  /// Runs `Attempt` with nothing shown. Returns whether it had no error.
  bool quietly(llvm::function_ref<void()> Attempt);
  /// From now on, `Earlier` places the diagnostics and picks the warnings.
  void follow(History &Earlier);

private:
  clang::SourceLocation traced(clang::SourceLocation Where) const {
    return Past ? Past->trace(Where) : Where;
  }

  History *Past = nullptr;
  clang::DiagnosticsEngine &Engine;
  bool Quiet;
  bool ShowNotes = true;
  /// During `quietly`, whether there has been an error.
  std::optional<bool> Trial;
};

} // namespace depragma

#endif
