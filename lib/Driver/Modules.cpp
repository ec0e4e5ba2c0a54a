//===- Modules.cpp - Directives in headers that are imported --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Driver/Modules.h"
#include "depragma/Toolchain/CompilerIdentity.h"
#include "depragma/Toolchain/Preprocess.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace depragma {

/// The directives that `Source` has with modules turned off, in part by `Off`.
/// Warns about `Name` if some text stays out of sight.
static std::vector<SeenDirective>
directivesAsText(const RealCompiler &Compiler, CompileCommand Command,
                 const Words &Off, const CompileArgument &Source,
                 StringRef StandardInput, StringRef Name) {
  erase_if(Command.Arguments, isModuleFlag);
  append_range(Command.Arguments, parseCompileCommand(Off).Arguments);
  std::optional<Preprocessing> Read;
  if (const auto Piped = expectedToOptional(MemoryFile::create(StandardInput)))
    Read = expectedToOptional(Preprocessing::runPlainly(
        Compiler, Command, Source, {.Input = Piped->path(), .Errors = ""}));
  if (!Read || !isPreprocessed(Read->text()) ||
      importsClangModule(Read->text()))
    warnOfUnseen(Name, "its headers cannot be read without modules");
  return Read ? findDirectives(Read->text(), Name, Command.Enabled)
              : std::vector<SeenDirective>();
}

static Error refuseImported(std::vector<SeenDirective> Hidden,
                            StringRef Advice) {
  erase_if(Hidden, [](const SeenDirective &D) { return D.isSimd(); });
  return refuse(Hidden, "cannot be translated in a header that is imported",
                Advice);
}

Error checkHeaderUnit(const RealCompiler &Compiler,
                      const CompileCommand &Command,
                      const CompileArgument &Header) {
  const CompileArgument Includer = inputArgument("-", "c++");
  // To Clang, `-fmodules` does not keep a header from being precompiled.
  if (!Command.last({"-fmodule-header", "-fmodule-header="}) &&
      askDefaults(Compiler, Command, Includer).IsClang)
    return Error::success();
  // The header may be one that the compiler has to search for.
  const std::string Line = ("#include \"" + Header.value() + "\"\n").str();
  return refuseImported(
      directivesAsText(Compiler, Command, {}, Includer, Line, Header.value()),
      "use '#include' for it, and make no header unit of it");
}

Error checkImports(const RealCompiler &Compiler, const CompileCommand &Command,
                   const CompileArgument &Source,
                   const std::optional<std::string> &Contents,
                   ArrayRef<SeenDirective> Seen) {
  // GCC ignores the pragma that imports.
  if (!askDefaults(Compiler, Command, Source).IsClang)
    return Error::success();
  std::vector<SeenDirective> Found = directivesAsText(
      Compiler, Command, {"-fno-modules", "-fno-implicit-module-maps"}, Source,
      Contents.value_or(""), Contents ? "<stdin>" : Source.value());
  erase_if(Found, [&](const SeenDirective &D) {
    return any_of(Seen, [&](const SeenDirective &Shown) {
      return Shown.Line == D.Line && Shown.File == D.File;
    });
  });
  return refuseImported(std::move(Found),
                        "compile without '-fmodules', or mark the header "
                        "'textual' in its module map");
}

} // namespace depragma
