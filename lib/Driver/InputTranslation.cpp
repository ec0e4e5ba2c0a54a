//===- InputTranslation.cpp - One input of a compile ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Driver/InputTranslation.h"
#include "depragma/Driver/CommandLine.h"
#include "depragma/Driver/Cuda.h"
#include "depragma/Driver/Modules.h"
#include "depragma/Driver/ParseFlags.h"
#include "depragma/Driver/Preprocessed.h"
#include "depragma/Toolchain/CompilerIdentity.h"
#include "depragma/Toolchain/Failure.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace depragma {

InputTranslation::InputTranslation(const RealCompiler &Compiler,
                                   const CompileCommand &Command, size_t Index,
                                   std::optional<Question> Begun)
    : Compiler(Compiler), Command(Command), Index(Index),
      Input(Command.Arguments[Index]),
      Name(Input.value() == "-" ? "<stdin>" : Input.value()),
      Begun(std::move(Begun)) {}

TranslateRequest InputTranslation::request() const {
  TranslateRequest Request;
  Request.Path = Name;
  Request.Contents = Contents;
  // The headers that the command line includes are no part of the identity.
  CompileCommand Bare = Command;
  erase_if(Bare.Arguments, [](const CompileArgument &A) {
    return is_contained({"-include", "-imacros", "-include-pch"}, A.Name);
  });
  Request.Compiler =
      CompilerIdentity::ask(Compiler, preprocessorFlags(Bare, /*IsQuiet=*/true),
                            Input, Command.Enabled);
  Request.SearchFlags = searchFlags(Command, Command.Enabled);
  Request.Flags = flagsForParse(Command, Command.Enabled,
                                defaultsOf(Request.Compiler.get(), Input));
  Request.Enabled = Command.Enabled;
  Request.LineDirectives = true;
  Request.IsForCompiler = true;
  Request.Verify = asksToVerify(Command);
  Request.Kernels = CudaOptions(Command).kernels();
  return Request;
}

Error InputTranslation::refusePreprocessed() const {
  std::vector<SeenDirective> Seen =
      findDirectives(Contents.value_or(""), Name, Command.Enabled);
  erase_if(Seen, [](const SeenDirective &D) { return D.isSimd(); });
  return refuse(Seen, "cannot be translated in preprocessed input",
                "compile the source, or preprocess it with depragma");
}

Expected<Preprocessing> InputTranslation::preprocess() {
  ProcessOptions Options;
  std::optional<MemoryFile> Piped;
  if (Input.value() == "-") {
    if (Error E = MemoryFile::create(Contents.value_or("")).moveInto(Piped))
      return E;
    Options.Input = Piped->path();
  } else if (sys::fs::get_file_type(Name) == sys::fs::file_type::fifo_file) {
    return inputError("'" + Name +
                      "' is a pipe, which cannot be read twice; name it '-' "
                      "and give it on standard input");
  }
  if (!Begun)
    Begun = Preprocessing::begin(Compiler, Command, Input, Options);
  if (Begun)
    if (std::optional<Preprocessing> Collected =
            Preprocessing::collect(std::move(*Begun), Compiler, Command))
      return std::move(*Collected);
  return Preprocessing::runPlainly(Compiler, Command, Input, Options);
}

Error InputTranslation::run(StandIns &Translated,
                            std::map<size_t, Companion> &Companions) {
  if (Input.Kind == InputKind::Foreign)
    return inputError("'" + Input.value() +
                      "' is neither C nor C++, so its directives cannot be "
                      "translated; give it to its own compiler");
  if (Command.mayMakeModuleOf(Input))
    return checkHeaderUnit(Compiler, Command, Input);
  // The directives in a header are found through the sources that include it.
  if (!Input.isSource() && Input.Kind != InputKind::Preprocessed)
    return Error::success();
  if (Input.value() == "-" || !Input.isSource()) {
    if (Error E = readFile(Input.value()).moveInto(Contents))
      return E;
    if (Input.value() == "-")
      Translated.keepStandardInput(Index, Contents.value_or(""));
  }
  if (!Input.isSource())
    return refusePreprocessed();

  Expected<Preprocessing> Read = preprocess();
  if (!Read)
    return Read.takeError();
  if (!isPreprocessed(Read->text())) {
    static constexpr StringRef Reason =
        "the real compiler printed no preprocessed text under '-E'";
    if (isSureToHaveDirective(peekAtSource(Input).value_or(""),
                              Command.Enabled))
      return inputError("cannot translate '" + Name + "': " + Reason);
    warnOfUnseen(Name, Reason);
    return Error::success();
  }
  std::vector<SeenDirective> Seen =
      findDirectives(Read->text(), Name, Command.Enabled);
  // Clang's output has only the imports that stand for an `#include`.
  if (importsClangModule(Read->text()) ||
      importsClangModule(Contents ? *Contents
                                  : peekAtSource(Input).value_or("")))
    if (Error E = checkImports(Compiler, Command, Input, Contents, Seen))
      return E;
  if (Seen.empty())
    return Error::success();

  const TranslateRequest Request = request();
  std::optional<Translation> Result = translate(Request, errs());
  if (!Result)
    return fromStatus(ExitBadInput);

  erase_if(Seen, [&](const SeenDirective &D) {
    return any_of(Result->Directives,
                  [&](const DirectiveSite &Site) { return D.isWithin(Site); });
  });
  Companions[Index] = std::move(Result->Kernels);
  if (Seen.empty())
    return Translated.add(Index, *Result, *Read,
                          defaultsOf(Request.Compiler.get(), Input));
  return refuse(Seen,
                "is seen by the real compiler but not by depragma, and would "
                "be ignored",
                "look for an '#if' that the two read differently, such as a "
                "test of a macro that only the compiler's own headers define");
}

} // namespace depragma
