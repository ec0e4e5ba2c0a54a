//===- Question.cpp - A quiet run of a compiler ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Toolchain/Question.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"
#include <array>
#include <cstdlib>
#include <poll.h>
#include <unistd.h>

using namespace llvm;

namespace depragma {

/// Holds the descriptors of the output so far, the log and the pipe, and then
/// the process.
static constexpr const char *BequestVariable = "DEPRAGMA_QUESTION";

std::optional<Question> Question::put(ArrayRef<std::string> Command,
                                      ProcessOptions Options) {
  auto Ends = expectedToOptional(MemoryFile::createPipe());
  auto Log = expectedToOptional(MemoryFile::create());
  if (!Ends || !Log)
    return std::nullopt;
  Options.Output = Ends->second.path();
  Options.Errors = Log->path();
  append_values(Options.Unset, "LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES");
  const auto Child = expectedToOptional(startProcess(Command, Options));
  if (!Child)
    return std::nullopt;
  Question New(std::move(*Log), *Child);
  New.Pipe = std::move(Ends->first);
  return New;
}

Question::Reading Question::readMore() {
  // The longest that a signal or the compiler's end may go unnoticed.
  static constexpr int SilenceMilliseconds = 20;
  pollfd Watched = {Pipe->descriptor(), POLLIN, 0};
  int Ready = poll(&Watched, 1, SilenceMilliseconds);
  // A server that a launcher starts may keep the pipe open for good.
  if (Ready == 0 && hasEnded(Child) && (Ready = poll(&Watched, 1, 0)) == 0)
    return Reading::Abandoned;
  if (Ready == 0)
    return Reading::GoesOn;

  std::array<char, 16 << 10> Piece;
  const ssize_t Size =
      Ready < 0 ? -1 : read(Watched.fd, Piece.data(), Piece.size());
  if (Size < 0)
    return errno == EINTR ? Reading::GoesOn : Reading::Broke;
  Output.append(Piece.data(), Size);
  return Size == 0 ? Reading::Ended : Reading::GoesOn;
}

bool Question::listen(function_ref<bool()> IsEnough) {
  if (!Pipe)
    return false;
  const DeferredSignals Deferred;
  Reading State = Reading::GoesOn;
  while (State == Reading::GoesOn && !DeferredSignals::isPending()) {
    if (IsEnough())
      return true;
    State = readMore();
  }
  // With no reader, a compiler that ignores a signal cannot block either.
  Pipe.reset();
  const bool IsGood = !errorToBool(awaitProcess(Child, ""));
  Child = Failed;
  if (IsGood && State == Reading::Ended)
    Child = Succeeded;
  else if (IsGood && State == Reading::Abandoned)
    Child = LeftWriter;
  return false;
}

bool Question::await() {
  listen([] { return false; });
  return Child != Failed;
}

std::string Question::log() const {
  return expectedToOptional(readFile(Log.path())).value_or("");
}

void Question::bequeath() && {
  auto SoFar = expectedToOptional(MemoryFile::create(Output));
  if (!SoFar) {
    await();
    return;
  }
  const std::string Note =
      (Twine(SoFar->keepOpen()) + " " + Twine(Log.keepOpen()) + " " +
       Twine(Pipe ? Pipe->keepOpen() : -1) + " " + Twine(Child))
          .str();
  setenv(BequestVariable, Note.c_str(), /*replace=*/1);
}

std::optional<Question> Question::inherit() {
  const std::string Note = sys::Process::GetEnv(BequestVariable).value_or("");
  unsetenv(BequestVariable);
  SmallVector<StringRef> Fields;
  SplitString(Note, Fields);
  int SoFar = 0, Log = 0, Pipe = 0;
  pid_t Child = Failed;
  if (Fields.size() != 4 || !to_integer(Fields[0], SoFar) ||
      !to_integer(Fields[1], Log) || !to_integer(Fields[2], Pipe) ||
      !to_integer(Fields[3], Child))
    return std::nullopt;
  Question Left(MemoryFile::adopt(Log), Child);
  if (Pipe != -1)
    Left.Pipe = MemoryFile::adopt(Pipe);
  if (!errorToBool(
          readFile(MemoryFile::adopt(SoFar).path()).moveInto(Left.Output)))
    return Left;
  Left.await();
  return std::nullopt;
}

} // namespace depragma
