//===- DriverTestSupport.h - Command lines as strings -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef TEST_UNIT_DRIVERTESTSUPPORT_H
#define TEST_UNIT_DRIVERTESTSUPPORT_H

#include "depragma/Toolchain/CompileCommand.h"
#include "llvm/ADT/StringExtras.h"

namespace depragma {

inline Words splitWords(llvm::StringRef Line) {
  llvm::SmallVector<llvm::StringRef> Parts;
  llvm::SplitString(Line, Parts);
  return {Parts.begin(), Parts.end()};
}

inline CompileCommand compileCommand(llvm::StringRef Line) {
  return parseCompileCommand(splitWords(Line));
}

} // namespace depragma

#endif
