//===- Remarks.cpp - What the real compiler has vectorised ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Twin.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace depragma::roofline {

Words remarkFlags(bool IsClang, StringRef Path) {
  if (!IsClang)
    return {("-fopt-info-vec-optimized-missed=" + Path).str()};
  return {("-foptimization-record-file=" + Path).str(),
          "-foptimization-record-passes=loop-vectorize"};
}

static std::string remark(StringRef File, StringRef Line, StringRef Reason) {
  return (File + "\t" + Line + "\t" + Reason + "\n").str();
}

/// GCC's own reasons are those of its last attempt, which mostly mislead.
static std::string gccRemarks(StringRef Text, bool IsThrifty) {
  const Regex Pattern("^(.*):([0-9]+):[0-9]+: (optimized: +loop vectorized|"
                      "missed: couldn't vectorize loop)");
  std::string Result;
  for (const StringRef Line : split(Text, '\n'))
    if (SmallVector<StringRef> Parts;
        Line.contains("loop") && Pattern.match(Line, &Parts))
      Result += remark(Parts[1], Parts[2],
                       Parts[3].starts_with("optimized") ? ""
                       : IsThrifty ? "GCC vectorises little below -O3"
                                   : "GCC's -fopt-info-vec-missed says why");
  return Result;
}

static std::string clangRemarks(StringRef Text) {
  const Regex Place("File: +['\"]?([^'\"]*)['\"]?,[ \n]+Line: +([0-9]+)");
  const Regex Reason("loop not vectorized: ('\n +- String: +'?)?([^'.\n]+)");
  std::string Result;
  for (const StringRef Record : split(Text, "--- !")) {
    SmallVector<StringRef> Where, Why;
    if (!Place.match(Record, &Where))
      continue;
    if (Record.starts_with("Passed") && Record.contains(" Vectorized\n"))
      Result += remark(Where[1], Where[2], "");
    else if (Reason.match(Record, &Why))
      Result += remark(Where[1], Where[2], ("Clang says: " + Why[2]).str());
    else if (Record.contains(" VectorizationNotBeneficial\n"))
      Result += remark(Where[1], Where[2], "Clang expects no gain");
  }
  return Result;
}

std::optional<std::string> readRemarks(bool IsClang, StringRef Path,
                                       const CompileCommand &Command) {
  const CompileArgument *Level = Command.last({"-O0", "-O", "-O4", "-Ofast"});
  const StringRef Flag = Level ? StringRef(Level->Spelling.front()) : "-O0";
  const bool MayTry = !is_contained({"-O0", "-O", "-O1", "-Og"}, Flag);
  // Under -flto the link vectorises, and a compiler's cache writes no remarks.
  const std::optional<std::string> Text = expectedToOptional(readFile(Path));
  if (Command.last({"-flto", "-flto="}) || (!Text && MayTry))
    return std::nullopt;
  const bool IsHighest = is_contained({"-O3", "-O4", "-Ofast"}, Flag);
  std::string Remarks = IsClang ? clangRemarks(Text.value_or(""))
                                : gccRemarks(Text.value_or(""), !IsHighest);
  // An empty list says that a higher level would have tried.
  if (Remarks.empty() && (IsHighest || (IsClang && MayTry)))
    return std::nullopt;
  return Remarks;
}

} // namespace depragma::roofline
