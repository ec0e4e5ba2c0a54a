//===- Unreached.cpp - Directives that no parse has read ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Compile/Unreached.h"
#include "depragma/Basic/Edits.h"
#include "depragma/Frontend/BranchGuards.h"
#include "depragma/Toolchain/Process.h"
#include <set>

using namespace clang;

namespace depragma {

void FileReporter::report(StringRef Path, unsigned Offset, StringRef Name,
                          const Twine &Message, const Twine &Note,
                          bool IsError) {
  DiagnosticOptions Options;
  if (IsError)
    Options.Warnings.push_back(("error=depragma-" + Name).str());
  for (StringRef Flag : Flags) {
    Options.IgnoreWarnings |= Flag == "-w";
    if (Flag.consume_front("-W"))
      Options.Warnings.push_back(Flag.str());
  }
  const Spot At{Path.str(), realPath(Path), {Offset, Offset}};
  Diagnosis D{At, Name.str(), Message.str()};
  if (!Note.str().empty())
    D.Notes.push_back({At, Note.str()});
  if (D.obey(Options))
    report(D);
}

void FileReporter::report(ArrayRef<Diagnosis> All) {
  const size_t Logged = Log.size();
  for (const Diagnosis &D : All) {
    Failed |= D.IsError;
    record(D);
  }
  printDiagnoses(ArrayRef(Log).drop_front(Logged), Out);
}

void FileReporter::record(Diagnosis D) {
  if (Seen.insert(D.identity()).second)
    Log.push_back(std::move(D));
}

static bool isClosed(const SourceFile &Source, unsigned Offset) {
  const unsigned Line = Source.lineStart(Offset);
  StringRef Before = Source[{0, Line}].rtrim();
  Before.consume_back("#endif");
  if (Before.rtrim().ends_with(ConfigurationError))
    return true;
  for (const Conditional &Group : Source.conditionals())
    for (size_t I = 0; I < Group.branches(); ++I)
      if (const HashLine &Test = *Group.Lines[I];
          Group.branch(I).contains(Offset) &&
          ((Test.Words.size() == 2 && Test.word(1) == "0") ||
           startsWithGuard(Source[Group.branch(I)])))
        return true;
  return false;
}

std::vector<unsigned> findOpenDirectives(const std::string &Code,
                                         Families Enabled) {
  std::vector<unsigned> Found;
  if (!mentionsDirective(Code))
    return Found;
  const SourceFile Source(Code, widestDialect());
  for (ArrayRef<RawToken> Rest = Source.tokens(); Rest.size() >= 3;
       Rest = Rest.drop_front()) {
    const bool Opens =
        Rest[0].InDirective
            ? Rest[0].Kind == tok::hash && Source[Rest[1].Where] == "pragma"
            : Source[Rest[0].Where] == "_Pragma";
    const StringRef Word = Source[Rest[2].Where].ltrim("\" ").split(' ').first;
    for (const Family F : {Family::OpenMP, Family::OpenACC})
      if (Opens && Enabled.has(F) && Word == sentinel(F) &&
          !isClosed(Source, Rest[0].Where.Begin))
        Found.push_back(Rest[0].Where.Begin);
  }
  return Found;
}

std::string guardDirectives(const std::string &Code,
                            ArrayRef<unsigned> Directives, Families Enabled) {
  const SourceFile Source(Code, widestDialect());
  std::set<unsigned> Lines;
  for (const unsigned Offset : Directives)
    Lines.insert(Source.lineStart(Offset));
  Edits Changes(Source);
  for (const unsigned Line : Lines)
    Changes.insertLines(Line, untranslatedGuard(Enabled));
  return print(Changes.apply(), Code, {}, LineDirectives::None);
}

std::vector<unsigned> findGuardedBranches(const FileVersion &Version,
                                          Families Enabled) {
  if (!Version.Edited)
    return {};
  const std::vector<unsigned> Directives =
      findOpenDirectives(Version.Original, Enabled);
  std::set<unsigned> Found;
  for (ArrayRef<Text::Byte> Rest = Version.Edited->bytes(); !Rest.empty();) {
    const ArrayRef<Text::Byte> Line = takeLine(Rest);
    if (!Line.front().Generated ||
        !Text(Line.vec()).str().starts_with(ConfigurationError))
      continue;
    const unsigned Branch = Line.front().Origin;
    // Some stand for a switch, or in an `#else` that the translation has added.
    if (!Version.isUnreached({Branch, Branch}))
      continue;
    const auto Next = llvm::lower_bound(Directives, Branch);
    Found.insert(Next != Directives.end() &&
                         Version.isUnreached({Branch, *Next})
                     ? *Next
                     : Branch);
  }
  return {Found.begin(), Found.end()};
}

} // namespace depragma
