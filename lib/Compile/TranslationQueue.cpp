//===- TranslationQueue.cpp - Many translations at a time -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Compile/TranslationQueue.h"
#include "depragma/Compile/Preprocessed.h"
#include "depragma/Toolchain/CompilerIdentity.h"
#include "depragma/Toolchain/Preprocess.h"
#include "depragma/Toolchain/Process.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace depragma {
namespace {

/// Buffers one file's diagnostics, so that those of two files never mix.
struct DiagnosticBuffer : raw_string_ostream {
  using raw_string_ostream::raw_string_ostream;
  bool has_colors() const override { return colors_enabled(); }
};

} // namespace

/// Whether a file of the tree shows a directive in any branch, or is
/// translated.
static bool needsParse(const TranslateRequest &Request, StringRef Name) {
  SmallString<128> Path(Name);
  sys::path::make_absolute(Request.Directory.empty() ? "." : Request.Directory,
                           Path);
  const std::string Real = realPath(Path);
  if (!Request.OwnsHeader(Real))
    return false;
  const auto Code = expectedToOptional(readFile(Real));
  return !Code || mentionsDirective(*Code) ||
         StringRef(*Code).contains("omp::") ||
         StringRef(*Code).contains("DP_TRANSLATED_");
}

/// Asks the real preprocessor, and returns whether that settles `Output`.
static bool screen(const TranslateRequest &Request, Screening How,
                   TranslationQueue::Outcome &Output) {
  if (How == Screening::None || !Request.Compiler ||
      needsParse(Request, Request.Path))
    return false;
  Expected<std::string> Text = Request.Compiler->preprocess(
      Request.Path, Request.SearchFlags, Request.Directory);
  if (!Text) {
    const std::string Errors = toString(Text.takeError());
    if (How == Screening::OfGuess)
      Output.Diagnostics = Errors;
    return How == Screening::OfGuess;
  }
  StringSet<> Seen;
  Output.IsPlain =
      findDirectives(*Text, Request.Path, Request.Enabled).empty() &&
      none_of(findEnteredFiles(*Text), [&](const EnteredFile &Header) {
        return Seen.insert(Header.Name).second &&
               needsParse(Request, Header.Name);
      });
  return Output.IsPlain;
}

void TranslationQueue::add(TranslateRequest Request, Screening How,
                           Receiver Receive) {
  // Enough that one slow file does not leave the other threads idle.
  static constexpr size_t TasksPerThread = 4;
  receiveAllBut(TasksPerThread * Pool.getMaxConcurrency());
  Task &New = Tasks.emplace_back(std::move(Request), std::move(Receive));
  New.Request.SawDirective = &New.Output.SawDirective;
  if (Checks)
    New.Request.Watcher = &New.Output.Found;
  New.Done = Pool.async([&New, How, Colours = errs().has_colors()] {
    if (screen(New.Request, How, New.Output))
      return;
    DiagnosticBuffer Diagnostics(New.Output.Diagnostics);
    Diagnostics.enable_colors(Colours);
    New.Output.Result = translate(New.Request, Diagnostics);
  });
}

void TranslationQueue::receiveAllBut(size_t Count) {
  for (; Tasks.size() > Count; Tasks.pop_front()) {
    Task &Oldest = Tasks.front();
    Oldest.Done.wait();
    Oldest.Receive(std::move(Oldest.Output));
  }
}

void ProgressBar::advance() {
  static constexpr size_t Width = 30;
  const size_t Filled = Width * ++Done / Total;
  if (Shown)
    errs() << "\r[" + std::string(Filled, '#') +
                  std::string(Width - Filled, ' ') + "] " +
                  std::to_string(Done) + "/" + std::to_string(Total);
}

void ProgressBar::clear() const {
  if (Shown)
    errs() << "\r\33[K";
}

} // namespace depragma
