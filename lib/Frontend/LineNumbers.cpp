//===- LineNumbers.cpp - The original lines of a prepared file ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Frontend/Recorder.h"
#include "clang/Basic/SourceManagerInternals.h"

using namespace clang;

namespace depragma {
namespace {

/// Acts as a `#line` on each line on which `__LINE__` is expanded.
class LineNumberKeeper : public PPCallbacks {
public:
  LineNumberKeeper(Preprocessor &PP, VersionFinder Versions)
      : PP(PP), SM(PP.getSourceManager()), Versions(Versions) {}

  void MacroExpands(const Token &Name, const MacroDefinition &Definition,
                    SourceRange /*Range*/, const MacroArgs *Args) override {
    if (!Args && Definition.getMacroInfo()->isBuiltinMacro() &&
        Name.getIdentifierInfo()->isStr("__LINE__"))
      renumberUpTo(SM.getExpansionRange(Name.getLocation()).getEnd());
  }

private:
  /// Notes must come in the order of the text, and a macro's arguments need
  /// not. So every line gets one, from the last note on.
  void renumberUpTo(SourceLocation Where) {
    const auto [File, Offset] = SM.getDecomposedLoc(Where);
    const OptionalFileEntryRef Entry = SM.getFileEntryRefForID(File);
    const FileVersion *Version =
        Entry ? Versions(PP.getFileManager().getCanonicalName(*Entry))
              : nullptr;
    if (!Version || !Version->Edited)
      return;
    const LineEntry *Last =
        SM.getSLocEntry(File).getFile().hasLineDirectives()
            ? SM.getLineTable().FindNearestLineEntry(File, ~0U)
            : nullptr;
    const ArrayRef<Text::Byte> Bytes = Version->Edited->bytes();
    bool IsNewLine = !Last;
    for (unsigned At = Last ? Last->FileOffset : 0;
         At <= Offset && At < Bytes.size(); ++At) {
      const Text::Byte &Each = Bytes[At];
      IsNewLine |= Each.Value == '\n';
      if (!IsNewLine || isWhitespace(Each.Value) ||
          Each.Origin == Text::NoOrigin)
        continue;
      IsNewLine = false;
      const SourceLocation Start = SM.getComposedLoc(File, At);
      // A note gives the number of the line after its own.
      SM.AddLineNote(Start, Version->Lines.at(Each.Origin).Line + 1,
                     /*FilenameID=*/-1, false, false,
                     SM.getFileCharacteristic(Start));
    }
  }

  Preprocessor &PP;
  SourceManager &SM;
  VersionFinder Versions;
};

} // namespace

void keepLineNumbers(Preprocessor &PP, VersionFinder Versions) {
  PP.addPPCallbacks(std::make_unique<LineNumberKeeper>(PP, Versions));
}

} // namespace depragma
