//===- Unreached.h - Directives that no parse has read ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_COMPILE_UNREACHED_H
#define DEPRAGMA_COMPILE_UNREACHED_H

#include "depragma/Pipeline/Translate.h"
#include "depragma/Report/Diagnosis.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/Twine.h"

namespace depragma {

/// Prints diagnostics about a file outside any parse, as a parse would.
class FileReporter {
public:
  /// The `-W` flags among `Flags` apply. `Log` gets each diagnostic once.
  FileReporter(llvm::ArrayRef<std::string> Flags, llvm::raw_ostream &Out,
               std::vector<Diagnosis> &Log)
      : Flags(Flags), Out(Out), Log(Log) {}

  /// `Name` follows `-Wdepragma-`. With none, this is an error. With `IsError`
  /// it is one unless a flag says otherwise.
  void report(llvm::StringRef Path, unsigned Offset, llvm::StringRef Name,
              const llvm::Twine &Message, const llvm::Twine &Note = "",
              bool IsError = false);
  /// Prints diagnostics whose severity is already decided.
  void report(llvm::ArrayRef<Diagnosis> All);
  /// Logs a diagnostic that a parse has already printed.
  void record(Diagnosis D);
  bool failed() const { return Failed; }

private:
  std::vector<std::string> Flags;
  llvm::raw_ostream &Out;
  std::vector<Diagnosis> &Log;
  llvm::StringSet<> Seen;
  bool Failed = false;
};

/// The offsets of the directives in `Code` that a compiler could still reach:
/// those under neither `#if 0` nor one of our `#error` lines.
std::vector<unsigned> findOpenDirectives(const std::string &Code,
                                         Families Enabled);

/// `Code` with an `#error` before each of `Directives`.
std::string guardDirectives(const std::string &Code,
                            llvm::ArrayRef<unsigned> Directives,
                            Families Enabled);

/// For each branch to which `Version` adds an `#error`, the offset of its
/// first directive, or else of its start.
std::vector<unsigned> findGuardedBranches(const FileVersion &Version,
                                          Families Enabled);

} // namespace depragma

#endif
