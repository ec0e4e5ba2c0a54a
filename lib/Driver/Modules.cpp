//===- Modules.cpp - Directives in headers that are imported --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Driver/Modules.h"
#include "depragma/Toolchain/Preprocess.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace depragma {

/// The directives that `Source` has with modules turned off.
static Expected<std::vector<SeenDirective>>
directivesAsText(const RealCompiler &Compiler, CompileCommand Command,
                 const CompileArgument &Source, StringRef StandardInput) {
  erase_if(Command.Arguments, isModuleFlag);
  Expected<MemoryFile> Piped = MemoryFile::create(StandardInput);
  if (!Piped)
    return Piped.takeError();
  Expected<Preprocessing> Read = Preprocessing::runPlainly(
      Compiler, Command, Source, {.Input = Piped->path()});
  if (!Read)
    return Read.takeError();
  return findDirectives(Read->text(), Source.value(), Command.Enabled);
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
      Compiler.askDefaults(Command, Includer).IsClang)
    return Error::success();
  // The header may be one that the compiler has to search for.
  auto Found =
      directivesAsText(Compiler, Command, Includer,
                       ("#include \"" + Header.value() + "\"\n").str());
  return Found ? refuseImported(std::move(*Found),
                                "use '#include' for it, and make no header "
                                "unit of it")
               : Found.takeError();
}

Error checkImports(const RealCompiler &Compiler, const CompileCommand &Command,
                   const CompileArgument &Source,
                   const std::optional<std::string> &Contents,
                   ArrayRef<SeenDirective> Seen) {
  auto Found =
      directivesAsText(Compiler, Command, Source, Contents.value_or(""));
  if (!Found)
    return Found.takeError();
  erase_if(*Found, [&](const SeenDirective &D) {
    return any_of(Seen, [&](const SeenDirective &Shown) {
      return Shown.Line == D.Line && Shown.File == D.File;
    });
  });
  return refuseImported(std::move(*Found),
                        "compile without '-fmodules', or mark the header "
                        "'textual' in its module map");
}

} // namespace depragma
