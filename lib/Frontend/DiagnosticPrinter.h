//===- DiagnosticPrinter.h - The diagnostics of one parse -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_LIB_FRONTEND_DIAGNOSTICPRINTER_H
#define DEPRAGMA_LIB_FRONTEND_DIAGNOSTICPRINTER_H

#include "depragma/Frontend/Recovery.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"

namespace depragma {

/// Holds diagnostics back until the parser is done, since only then is it known
/// which of Clang's errors matter. After that it prints each as it comes.
///
/// A syntax error in a marker would speak of code that the user never wrote, so
/// it is put in the directive's terms.
class DiagnosticPrinter : public clang::TextDiagnosticPrinter {
public:
  DiagnosticPrinter(llvm::raw_ostream &Out, clang::DiagnosticOptions &Options,
                    Observer *Watcher)
      : TextDiagnosticPrinter(Out, Options), Watcher(Watcher) {}

  /// Starts to hold diagnostics, and to pass Clang's errors to `Errors`.
  void hold(const UnitRecord &Parsed, Recovery &Errors);
  /// Whether an error that is held is about a directive.
  bool holdsOwnError() const;
  /// Prints what is held, except each of Clang's errors that `IsHarmless`.
  void release(const std::vector<bool> &IsHarmless = {});
  /// Forgets what is held.
  void discard() { Held.clear(); }

  void HandleDiagnostic(clang::DiagnosticsEngine::Level Level,
                        const clang::Diagnostic &Info) override;
  /// A parse that ends early has had no verdict on its errors.
  void EndSourceFile() override;

private:
  struct HeldDiagnostic {
    clang::StoredDiagnostic Stored;
    bool IsOurs;
  };

  void show(clang::DiagnosticsEngine::Level Level,
            const clang::Diagnostic &Info, bool IsOurs);
  const Directive *brokenMarker(const clang::Diagnostic &Info) const;

  Observer *Watcher;
  const UnitRecord *Unit = nullptr;
  /// Null unless diagnostics are being held.
  Recovery *Judge = nullptr;
  const clang::DiagnosticsEngine *Engine = nullptr;
  std::vector<HeldDiagnostic> Held;
  const Directive *Explained = nullptr;
  bool Muted = false;
};

} // namespace depragma

#endif
