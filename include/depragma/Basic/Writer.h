//===- Writer.h - Generated code from templates -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_BASIC_WRITER_H
#define DEPRAGMA_BASIC_WRITER_H

#include "depragma/Basic/Names.h"
#include "depragma/Basic/Text.h"

namespace depragma {

/// Fills in templates that read like the output:
///
///   Write(R"(
///     if ($condition) {
///       $body
///     })", Condition, Body)
///
/// Arguments go to the `$names` in the order in which those first appear. A
/// line with only an empty argument is dropped, and an argument's lines are
/// indented like the line that it lands on. Two spaces in a template are one of
/// the file's own levels. A `dp_` name that the user has taken is varied.
class Writer {
public:
  Writer(const Names &Free, llvm::StringRef IndentUnit)
      : Free(Free), IndentUnit(IndentUnit) {}

  template <class... Types>
  Text operator()(llvm::StringRef Template, const Types &...Arguments) const {
    return fill(Template, {Text(Arguments)...});
  }

  /// `Items` with commas between, on as many lines as keep it near 80 columns
  /// after `Used` of them.
  Text list(llvm::ArrayRef<Text> Items, size_t Used) const;
  /// `Head(Items)` within 80 columns, for a line with `Indent` columns before
  /// it and at most two after it. An item with several lines starts on its own.
  Text call(const Text &Head, llvm::ArrayRef<Text> Items, size_t Indent) const;

private:
  Text fill(llvm::StringRef Template, llvm::ArrayRef<Text> Arguments) const;

  const Names &Free;
  llvm::StringRef IndentUnit;
};

/// The statements of `Block`, which is text from `{` to `}`.
Text withoutBraces(const Text &Block);

/// The identifiers and numbers in `Code`.
std::vector<std::string> wordsOf(const Text &Code);

/// A `/* */` comment that says `Words`, whatever is in them.
std::string comment(llvm::StringRef Words);

} // namespace depragma

#endif
