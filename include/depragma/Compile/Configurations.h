//===- Configurations.h - How each source is compiled -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_COMPILE_CONFIGURATIONS_H
#define DEPRAGMA_COMPILE_CONFIGURATIONS_H

#include "depragma/Compile/SourceTree.h"
#include "depragma/Pipeline/Translate.h"
#include "depragma/Toolchain/CompilerIdentity.h"

namespace depragma {

/// One entry of a `compile_commands.json`.
struct Configuration {
  /// The source's full path as the entry spells it, and its real one.
  std::string Path, Real;
  std::string Directory;
  /// The compiler and then its arguments.
  Words Command;
  /// Whether the command turns OpenMP or OpenACC on.
  bool IsParallel = false;
};

/// The flags that sources are read with: those of the compilation databases,
/// and then those after `--`.
class Configurations {
public:
  /// Reads the databases of `-p`. With neither that nor flags, looks for one.
  static llvm::Expected<Configurations> read(const CommandLine &Line,
                                             const CompileCommand &Flags,
                                             const SourceTree &Tree);
  /// Reads the databases for one file, which need not exist. If none lists it,
  /// the nearest database is taken.
  static llvm::Expected<Configurations> read(const CommandLine &Line,
                                             const CompileCommand &Flags,
                                             llvm::StringRef Real);

  /// The entries for C and C++ sources.
  llvm::ArrayRef<Configuration> all() const { return Entries; }
  llvm::ArrayRef<std::string> databases() const { return Databases; }
  /// The same families hold for the whole tree, since it is built with one
  /// runtime.
  Families enabled() const { return Enabled; }

  /// The entry whose path has the most in common with `Real`, of its language
  /// if any is. Null if none.
  const Configuration *nearest(llvm::StringRef Real) const;
  /// A request to read `Path` with the flags of `From`, which may be null. A
  /// `Language` stands for `-x`.
  TranslateRequest request(llvm::StringRef Path, const Configuration *From,
                           llvm::StringRef Language = "");

private:
  Configurations(const CommandLine &Line, const CompileCommand &Flags)
      : Line(&Line), Flags(&Flags) {}

  llvm::Error load(const std::string &Path);
  using EntryTest = llvm::function_ref<bool(const Configuration &)>;
  /// Loads the first database, from `Start` upwards, with an entry that
  /// `Suits`.
  llvm::Error search(llvm::StringRef Start, EntryTest Suits);
  /// Loads the databases of `-p`, or else searches with each of `Tests` in
  /// turn.
  llvm::Expected<Configurations> loadAll(llvm::StringRef Start,
                                         llvm::ArrayRef<EntryTest> Tests) &&;
  std::shared_ptr<CompilerIdentity> identity(llvm::StringRef Compiler,
                                             const CompileCommand &Command,
                                             const CompileArgument &Source);

  const CommandLine *Line;
  const CompileCommand *Flags;
  Words Databases;
  std::vector<Configuration> Entries;
  Families Enabled;
  /// One entry decides for all, since they share headers.
  bool SilencesWarnings = false;
  std::map<Words, std::shared_ptr<CompilerIdentity>> Identities;
};

} // namespace depragma

#endif
