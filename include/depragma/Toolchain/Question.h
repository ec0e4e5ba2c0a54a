//===- Question.h - A quiet run of a compiler -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_TOOLCHAIN_QUESTION_H
#define DEPRAGMA_TOOLCHAIN_QUESTION_H

#include "depragma/Toolchain/MemoryFile.h"
#include "depragma/Toolchain/Process.h"

namespace depragma {

/// A run of a compiler whose output is read as it comes. Its log is kept in
/// memory.
class Question {
public:
  /// The log will be in English. Gives nothing if `Command` cannot start.
  static std::optional<Question> put(llvm::ArrayRef<std::string> Command,
                                     ProcessOptions Options);

  /// Reads until `IsEnough` says so, which is asked at first and after each
  /// piece of output. Returns false if the compiler ends before that.
  bool listen(llvm::function_ref<bool()> IsEnough);
  /// Reads to the end, and returns whether the compiler succeeded.
  bool await();
  /// Whether the compiler ended, but left a process that could still add to the
  /// output.
  bool mayBeIncomplete() const { return Child == LeftWriter; }
  /// Whether the compiler's process is yet to be waited for.
  bool isOpen() const { return Pipe.has_value(); }

  /// What has been read so far.
  const std::string &output() const { return Output; }
  std::string takeOutput() && { return std::move(Output); }
  /// What the compiler has written there, which is at least as far on.
  std::string log() const;

  /// Leaves this, answered or not, to the program that the process is about to
  /// become.
  void bequeath() &&;
  /// What the process's last program left, if anything. No child will see it.
  static std::optional<Question> inherit();

private:
  Question(MemoryFile Log, pid_t Child) : Log(std::move(Log)), Child(Child) {}
  enum class Reading : uint8_t { GoesOn, Ended, Abandoned, Broke };
  Reading readMore();

  static constexpr pid_t Succeeded = 0, Failed = -1, LeftWriter = -2;

  std::string Output;
  std::optional<MemoryFile> Pipe;
  MemoryFile Log;
  /// The process while there is a pipe, and then how it ended.
  pid_t Child;
};

} // namespace depragma

#endif
