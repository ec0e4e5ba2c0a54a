//===- Catch.h - Catch2, version 2 or 3 -------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_TEST_UNIT_CATCH_H
#define DEPRAGMA_TEST_UNIT_CATCH_H

#include "llvm/ADT/StringRef.h"
#include <string>

#if DEPRAGMA_CATCH_MAJOR >= 3
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#else
#include <catch2/catch.hpp>
#endif

namespace depragma {

/// For `CHECK_THAT(Text, hasSubstring("..."))`.
inline auto hasSubstring(const std::string &Part) {
#if DEPRAGMA_CATCH_MAJOR >= 3
  return Catch::Matchers::ContainsSubstring(Part);
#else
  return Catch::Matchers::Contains(Part);
#endif
}

} // namespace depragma

/// Shows a `StringRef` as a string, not as a range of characters.
template <> struct Catch::StringMaker<llvm::StringRef> {
  static std::string convert(llvm::StringRef Text) {
    return StringMaker<std::string>::convert(Text.str());
  }
};

#endif
