//===- Format.cpp - Generated lines in the project's style ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang-format is asked about the generated lines, and the user's lines inside
// them. Of its answer only changes of spacing are taken, so no token can
// change. A line of the user's gets nothing but its new indentation.
//
//===----------------------------------------------------------------------===//

#include "clang/Format/Format.h"
#include "depragma/Pipeline/Translate.h"
#include "llvm/ADT/BitVector.h"

using namespace clang;

namespace depragma {

llvm::Expected<std::string> printFormatted(const FileVersion &Version) {
  if (!Version.Edited || Version.Mode != LineDirectives::None)
    return Version.print();
  const Text Printed =
      printWithOrigins(*Version.Edited, *Version.Edited, Version.Original,
                       Version.Lines, Version.Mode);
  std::string Code = Printed.str();
  llvm::Expected<format::FormatStyle> Style =
      format::getStyle("file", Version.Path, "none", Code, nullptr,
                       /*AllowUnknownOptions=*/true, [](auto &, void *) {});
  if (!Style)
    return Style.takeError();
  if (Style->DisableFormat)
    return Code;
  Style->LineEnding = StringRef(Code).split('\n').first.ends_with("\r")
                          ? format::FormatStyle::LE_CRLF
                          : format::FormatStyle::LE_LF;
  Style->BreakStringLiterals = false;
  Style->ReflowComments = format::FormatStyle::RCS_Never;

  std::vector<tooling::Range> Lines;
  llvm::BitVector IsOurs(Code.size() + 1), IsMoved(Code.size() + 1);
  int OpenBraces = 0;
  for (ArrayRef<Text::Byte> Rest = Printed.bytes(); !Rest.empty();) {
    const unsigned Start = Code.size() - Rest.size();
    const ArrayRef<Text::Byte> Line = takeLine(Rest);
    const ArrayRef<Text::Byte> Visible = Line.drop_while(
        [](const Text::Byte &B) { return llvm::isSpace(B.Value); });
    if (!Visible.empty() && Visible.front().Value != '#' &&
        (Visible.front().Generated || OpenBraces > 0)) {
      Lines.emplace_back(Start + Line.size() - Visible.size(),
                         Visible.size() - 1);
      (Visible.front().Generated ? IsOurs : IsMoved)
          .set(Start, Start + Line.size());
    }
    for (const Text::Byte &B : Visible)
      if (B.Generated)
        OpenBraces += (B.Value == '{') - (B.Value == '}');
  }

  tooling::Replacements Taken;
  for (const tooling::Replacement &Each :
       format::reformat(*Style, Code, Lines, Version.Path)) {
    const unsigned Begin = Each.getOffset(), End = Begin + Each.getLength();
    const StringRef Old = StringRef(Code).slice(Begin, End);
    const StringRef New = Each.getReplacementText();
    const bool KeepsLines = Old.count('\n') == New.count('\n');
    // A generated line may hold the user's text, which a macro may quote.
    const bool IsAtOurs =
        End == Code.size() || Begin == 0 || Old.contains('\n') ||
        Printed.bytes()[End].Generated || Printed.bytes()[Begin - 1].Generated;
    const bool IsAllowed =
        IsOurs[End] ? IsAtOurs && (New.contains('\n') || Begin == 0 ||
                                   IsOurs[Begin - 1])
                    : IsMoved[End] && Old.contains('\n') && KeepsLines;
    if (IsAllowed && Old.trim().empty() && New.trim().empty())
      llvm::cantFail(Taken.add(Each));
  }
  return tooling::applyAllReplacements(Code, Taken);
}

} // namespace depragma
