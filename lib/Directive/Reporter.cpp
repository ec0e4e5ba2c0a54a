//===- Reporter.cpp - Our diagnostics, through Clang's --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Directive/Reporter.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace depragma {

Reporter::Reporter(DiagnosticsEngine &Engine, bool Quiet)
    : Engine(Engine),
      Quiet(Quiet || Engine.getDiagnosticOptions().IgnoreWarnings) {
  Engine.setIgnoreAllWarnings(true);
}

bool Reporter::error(SourceLocation Where, const Twine &Message,
                     const FixItHint &Fix) {
  ShowNotes = !Trial;
  if (Trial) {
    Trial = true;
    return false;
  }
  // A fix for text that the user never wrote would be of no use.
  SourceLocation Written = traced(Where);
  Engine.Report(Written, Engine.getCustomDiagID(DiagnosticsEngine::Error, "%0"))
      << Message.str() << (Written == Where ? Fix : FixItHint());
  return false;
}

DiagnosticsEngine::Level warningLevel(const DiagnosticOptions &Options,
                                      StringRef Name) {
  std::string Flag = "depragma-" + Name.str();
  bool Enabled = true;
  bool AllFatal = false;
  std::optional<bool> Fatal;
  for (StringRef Option : Options.Warnings) {
    bool On = !Option.consume_front("no-");
    if (Option == "error") {
      AllFatal = On;
    } else if (Option == Flag) {
      Enabled = On;
    } else if (Option.consume_front("error=") && Option == Flag) {
      Fatal = On;
      Enabled |= On;
    }
  }
  if (!Enabled || Options.IgnoreWarnings)
    return DiagnosticsEngine::Ignored;
  return Fatal.value_or(AllFatal) ? DiagnosticsEngine::Error
                                  : DiagnosticsEngine::Warning;
}

void Reporter::warning(SourceLocation Where, StringRef Name,
                       const Twine &Message) {
  std::string Flag = "depragma-" + Name.str();
  DiagnosticsEngine::Level Level =
      warningLevel(Engine.getDiagnosticOptions(), Name);
  ShowNotes = Level != DiagnosticsEngine::Ignored && !Quiet && !Trial &&
              (!Past || Past->isNews(Where, Message.str()));
  if (!ShowNotes)
    return;
  if (Level == DiagnosticsEngine::Error) {
    error(Where, Message + " [-Werror,-W" + Flag + "]");
    return;
  }
  Engine.setIgnoreAllWarnings(false);
  Engine.Report(traced(Where),
                Engine.getCustomDiagID(DiagnosticsEngine::Warning, "%0 [-W%1]"))
      << Message.str() << Flag;
  Engine.setIgnoreAllWarnings(true);
}

bool Reporter::quietly(llvm::function_ref<void()> Attempt) {
  llvm::SaveAndRestore<std::optional<bool>> Muted(Trial, false);
  Attempt();
  return !*Trial;
}

void Reporter::follow(History &Earlier) {
  Past = &Earlier;
  Quiet = Engine.getDiagnosticOptions().IgnoreWarnings;
}

void Reporter::note(SourceLocation Where, const Twine &Message) {
  if (ShowNotes)
    Engine.Report(traced(Where),
                  Engine.getCustomDiagID(DiagnosticsEngine::Note, "%0"))
        << Message.str();
}

} // namespace depragma
