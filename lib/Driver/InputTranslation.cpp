//===- InputTranslation.cpp - One input of a compile ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Driver/InputTranslation.h"
#include "depragma/Driver/CommandLine.h"
#include "depragma/Driver/Cuda.h"
#include "depragma/Driver/Heap.h"
#include "depragma/Driver/HeldDiagnostics.h"
#include "depragma/Driver/Modules.h"
#include "depragma/Driver/ParseFlags.h"
#include "depragma/Driver/Preprocessed.h"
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
      Begun(std::move(Begun)) {
  if (const std::optional<std::string> Text = peekAtSource(Input))
    IsSure = mentionsDirective(*Text) &&
             isSureToHaveDirective(*Text, Command.Enabled);
  if (IsSure || !this->Begun)
    return;
  // Half a line may seem to be another directive than the whole.
  const std::string &SoFar = this->Begun->output();
  IsSure = !findDirectives(SoFar.substr(0, SoFar.rfind('\n') + 1), Name,
                           Command.Enabled)
                .empty();
}

std::optional<Translation>
InputTranslation::translateUnder(const CompilerDefaults &Defaults,
                                 raw_ostream &Out) const {
  TranslateRequest Request;
  Request.Path = Name;
  Request.Contents = Contents;
  Request.Flags = flagsForParse(Command, Command.Enabled, Defaults);
  Request.Enabled = Command.Enabled;
  Request.LineDirectives = true;
  Request.IsForCompiler = true;
  Request.Verify = asksToVerify(Command);
  Request.Kernels = CudaOptions(Command).kernels();
  return translate(Request, Out);
}

void InputTranslation::collect(const ProcessOptions &Options,
                               Preprocessing::DefaultsUser Meanwhile) {
  if (!Begun)
    Begun = Preprocessing::begin(Compiler, Command, Input, Options);
  if (Begun)
    Collected =
        Preprocessing::collect(std::move(*Begun), Compiler, Command, Meanwhile);
  Begun.reset();
  IsCollected = true;
}

bool InputTranslation::beginEarly() {
  if (!IsSure || IsCollected)
    return IsSure;
  const Sideline Warming(warmHeap);
  const bool Colours = errs().has_colors();
  collect({}, [&](const CompilerDefaults &Foreseen) {
    Drafting.emplace([this, Colours, Foreseen] {
      Draft &New = Early.emplace();
      New.Defaults = Foreseen;
      HeldDiagnostics Held(New.Diagnostics, Colours);
      New.Result = translateUnder(Foreseen, Held);
    });
  });
  return true;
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
  if (!IsCollected)
    collect(Options);
  if (Collected)
    return std::move(*Collected);
  return Preprocessing::runPlainly(Compiler, Command, Input, Options);
}

Error InputTranslation::finish(StandIns &Translated,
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
    if (IsSure)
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

  const std::optional<CompilerDefaults> Told = Read->defaults();
  const CompilerDefaults Defaults =
      Told ? *Told : Compiler.askDefaults(Command, Input);
  std::optional<Translation> Result;
  Drafting.reset();
  if (Early && Early->Defaults == Defaults) {
    errs() << Early->Diagnostics;
    Result = std::move(Early->Result);
  } else {
    Result = translateUnder(Defaults, errs());
  }
  if (!Result)
    return fromStatus(ExitBadInput);

  erase_if(Seen, [&](const SeenDirective &D) {
    return any_of(Result->Directives,
                  [&](const DirectiveSite &Site) { return D.isWithin(Site); });
  });
  Companions[Index] = std::move(Result->Kernels);
  if (Seen.empty())
    return Translated.add(Index, *Result, *Read, Defaults.IsClang);
  return refuse(Seen,
                "is seen by the real compiler but not by depragma, and would "
                "be ignored",
                "depragma reads the source as Clang does; look for an '#if' "
                "that tests the compiler, such as '#ifndef __clang__'");
}

} // namespace depragma
