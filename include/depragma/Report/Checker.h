//===- Checker.h - Gathers a translation's diagnostics ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_REPORT_CHECKER_H
#define DEPRAGMA_REPORT_CHECKER_H

#include "depragma/Frontend/Observer.h"
#include "depragma/Report/Diagnosis.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

namespace depragma {

/// Keeps what a translation prints, and looks for mistakes in each file that it
/// analyses. Places are in the original text, whichever round finds them.
class Checker : public Observer {
public:
  /// What the translation has printed, and what nobody has yet.
  std::vector<Diagnosis> Printed, Mistakes;
  /// The real path of each file that a parse with no error has included.
  llvm::StringSet<> Included;

  void parsed(clang::ASTContext &AST, UnitRecord &Unit) override;
  void diagnosed(clang::DiagnosticsEngine::Level Level,
                 const clang::Diagnostic &Info, bool IsOurs) override;
  void analysed(const ParsedFile &File, const FilePlan &Plans) override;
  void rewritten(llvm::StringRef Path, const Text &Edited) override;
  void inlined() override;

private:
  Spot traced(Spot At, const clang::SourceManager &SM) const;
  void trace(Diagnosis &D, const clang::SourceManager &SM) const;

  /// By their real paths, the files that this round reads in another form.
  llvm::StringMap<Text> Rewritten;
  bool HasInlined = false;
  /// The files that an earlier round has searched for mistakes.
  llvm::StringSet<> Searched, SearchedNow;
  llvm::StringSet<> Seen;
  /// Whether the latest diagnostic was kept, and so takes the notes.
  bool TakesNotes = false;
};

} // namespace depragma

#endif
