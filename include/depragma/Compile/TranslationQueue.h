//===- TranslationQueue.h - Many translations at a time ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_COMPILE_TRANSLATIONQUEUE_H
#define DEPRAGMA_COMPILE_TRANSLATIONQUEUE_H

#include "depragma/Pipeline/Translate.h"
#include "depragma/Report/Checker.h"
#include "llvm/Support/ThreadPool.h"
#include <deque>

namespace depragma {

/// Whether the real preprocessor is asked first if a source needs a parse.
enum class Screening {
  None,
  /// A source that it cannot read is parsed all the same, for the errors.
  OfBuild,
  /// The flags are guessed, so such a source is given up.
  OfGuess,
};

/// Runs translations on several threads, and hands their outcomes over in the
/// order of the requests, on the caller's thread. Only a few are held at once.
class TranslationQueue {
public:
  struct Outcome {
    std::optional<Translation> Result;
    std::string Diagnostics;
    bool SawDirective = false;
    /// Whether the source was not parsed, since it has nothing to translate.
    bool IsPlain = false;
    /// The mistakes found, if the queue was made with `Checks`.
    Checker Found;
  };
  using Receiver = std::function<void(Outcome)>;

  /// With no `Jobs`, there is a thread for each core.
  TranslationQueue(unsigned Jobs, bool Checks)
      : Checks(Checks), Pool(llvm::hardware_concurrency(Jobs)) {}

  /// May first call the receivers of earlier requests.
  void add(TranslateRequest Request, Screening How, Receiver Receive);
  /// Calls every receiver that is left.
  void drain() { receiveAllBut(0); }

private:
  void receiveAllBut(size_t Count);

  struct Task {
    TranslateRequest Request;
    Receiver Receive;
    Outcome Output = {};
    std::shared_future<void> Done = {};
  };
  bool Checks;
  std::deque<Task> Tasks;
  llvm::DefaultThreadPool Pool;
};

/// Shows progress on standard error, if that is a terminal.
class ProgressBar {
public:
  explicit ProgressBar(bool Wanted)
      : Shown(Wanted && llvm::errs().is_displayed()) {}

  void expect(size_t More) { Total += More; }
  void advance();
  /// Erases the bar. Call this before printing anything else.
  void clear() const;

private:
  bool Shown;
  size_t Done = 0, Total = 0;
};

} // namespace depragma

#endif
