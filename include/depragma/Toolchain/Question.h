//===- Question.h - A quiet run of a compiler -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_TOOLCHAIN_QUESTION_H
#define DEPRAGMA_TOOLCHAIN_QUESTION_H

#include "depragma/Toolchain/Process.h"

namespace depragma {

/// A run of a compiler whose output and log are kept in memory.
class Question {
public:
  struct Answer {
    std::string Output, Log;
  };
  using Onlooker = llvm::function_ref<bool(const Answer &)>;
  /// Starts the compiler with the given streams. It may give 0 for a process
  /// that has already succeeded.
  using Starter =
      llvm::function_ref<llvm::Expected<pid_t>(const ProcessOptions &)>;

  /// The log will be in English. Gives nothing if the compiler cannot start.
  static std::optional<Question> put(Starter Start, ProcessOptions Options);

  /// Gives nothing if the compiler fails. Another thread shows `Peek` what has
  /// come so far, until that returns true or there has been some output.
  std::optional<Answer> await(Onlooker Peek = {});

  /// Leaves this, answered or not, to the program that the process is about to
  /// become.
  void bequeath() &&;
  /// What the process's last program left, if anything. No child will see it.
  static std::optional<Question> inherit();

private:
  Question(MemoryFile Output, MemoryFile Log, pid_t Child)
      : Output(std::move(Output)), Log(std::move(Log)), Child(Child) {}
  std::optional<Answer> read() const;

  static constexpr pid_t Succeeded = 0, Failed = -1;

  MemoryFile Output, Log;
  /// The process, until it has been waited for.
  pid_t Child;
};

} // namespace depragma

#endif
