//===- Question.cpp - A quiet run of a compiler ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Toolchain/Question.h"
#include "depragma/Toolchain/Sideline.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"
#include <cstdlib>
#include <future>

using namespace llvm;

namespace depragma {

/// Holds the descriptors of the output and the log, and then the process.
static constexpr const char *BequestVariable = "DEPRAGMA_QUESTION";

std::optional<Question> Question::put(Starter Start, ProcessOptions Options) {
  auto Output = expectedToOptional(MemoryFile::create());
  auto Log = expectedToOptional(MemoryFile::create());
  if (!Output || !Log)
    return std::nullopt;
  Options.Output = Output->path();
  Options.Errors = Log->path();
  append_values(Options.Unset, "LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES");
  const auto Child = expectedToOptional(Start(Options));
  if (!Child)
    return std::nullopt;
  return Question(std::move(*Output), std::move(*Log), *Child);
}

std::optional<Question::Answer> Question::read() const {
  // In this order, the log is at least as far on as the output.
  Answer Result;
  if (errorToBool(readFile(Output.path()).moveInto(Result.Output)) ||
      errorToBool(readFile(Log.path()).moveInto(Result.Log)))
    return std::nullopt;
  return Result;
}

std::optional<Question::Answer> Question::await(Onlooker Peek) {
  if (Child != Succeeded && Child != Failed) {
    // This thread waits for the compiler, so a signal takes effect at once.
    std::promise<void> Ended;
    const std::future<void> End = Ended.get_future();
    std::optional<Sideline> Watcher;
    if (Peek)
      Watcher.emplace([&] {
        static constexpr std::chrono::microseconds Interval(250);
        while (End.wait_for(Interval) == std::future_status::timeout)
          if (const auto SoFar = read();
              !SoFar || Peek(*SoFar) || !SoFar->Output.empty())
            break;
      });
    Child = errorToBool(awaitProcess(Child, "")) ? Failed : Succeeded;
    Ended.set_value();
  }
  return Child == Succeeded ? read() : std::nullopt;
}

void Question::bequeath() && {
  const std::string Note = (Twine(Output.keepOpen()) + " " +
                            Twine(Log.keepOpen()) + " " + Twine(Child))
                               .str();
  setenv(BequestVariable, Note.c_str(), /*replace=*/1);
}

std::optional<Question> Question::inherit() {
  const std::string Note = sys::Process::GetEnv(BequestVariable).value_or("");
  unsetenv(BequestVariable);
  SmallVector<StringRef> Fields;
  SplitString(Note, Fields);
  int Output = 0, Log = 0;
  pid_t Child = Failed;
  if (Fields.size() != 3 || !to_integer(Fields[0], Output) ||
      !to_integer(Fields[1], Log) || !to_integer(Fields[2], Child))
    return std::nullopt;
  return Question(MemoryFile::adopt(Output), MemoryFile::adopt(Log), Child);
}

} // namespace depragma
