//===- Sarif.cpp - Diagnostics for code scanning --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Clang's own writer needs the parse to be open, and has no fixes.
//
//===----------------------------------------------------------------------===//

#include "depragma/Report/Sarif.h"
#include "depragma/Report/Positions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include <set>

namespace json = llvm::json;
using llvm::StringRef;

namespace depragma {

std::string asUnicode(StringRef Bytes) {
  return json::isUTF8(Bytes) ? Bytes.str() : json::fixUTF8(Bytes);
}

static std::string escapePath(StringRef Path) {
  std::string Result;
  for (const char C : Path)
    Result += llvm::isAlnum(C) || StringRef("/-._~").contains(C)
                  ? std::string(1, C)
                  : "%" + llvm::toHex(StringRef(&C, 1));
  return Result;
}

static StringRef ruleSummary(StringRef Rule) {
  static const llvm::StringMap<StringRef> Known = {
      {"compiler", "The code does not compile"},
      {"depragma-error", "A directive is wrong, or cannot be translated"},
      {"depragma-race",
       "Threads or tasks use the same data with no protection"},
      {"depragma-stale-data", "A copy of data is read that was not updated"},
      {"depragma-shared-counter", "Threads share an inner loop's counter"},
      {"depragma-unset-private", "A private copy is read before it is set"},
      {"depragma-lost-update", "A result is made in a copy that is lost"},
      {"depragma-stray-pragma", "A pragma was meant to be a directive"}};
  return Known.contains(Rule) ? Known.at(Rule) : "A warning of the translation";
}

namespace {

class SarifWriter {
public:
  SarifWriter() {
    std::ignore = llvm::sys::fs::real_path(".", Root);
    if (!Root.ends_with("/"))
      Root += "/";
  }

  json::Value result(const Diagnosis &D) {
    const std::string Rule =
        !D.IsOurs ? "compiler"
                  : "depragma-" + (D.Name.empty() ? "error" : D.Name);
    Rules.insert(Rule);
    json::Object Result{{"ruleId", Rule},
                        {"level", D.IsError ? "error" : "warning"},
                        {"message", message(D.Message)}};
    if (!D.At.Path.empty())
      Result["locations"] = json::Array{location(D.At)};
    json::Array Related;
    for (const Diagnosis::Note &Each : D.Notes) {
      json::Object Place = location(Each.At);
      Place["id"] = Related.size();
      Place["message"] = message(Each.Message);
      Related.push_back(std::move(Place));
    }
    if (!Related.empty())
      Result["relatedLocations"] = std::move(Related);
    json::Array Fixes;
    for (const Diagnosis::Fix &Each : D.Fixes)
      Fixes.push_back(fix(D.At.Path, Each));
    if (!Fixes.empty())
      Result["fixes"] = std::move(Fixes);
    return Result;
  }

  json::Value run(json::Array Results, bool IsComplete) const {
    json::Array Described;
    for (const std::string &Rule : Rules)
      Described.push_back(json::Object{
          {"id", Rule}, {"shortDescription", message(ruleSummary(Rule))}});
    json::Object Driver{{"name", "depragma"},
                        {"version", DEPRAGMA_VERSION},
                        {"rules", std::move(Described)}};
    json::Object Base{{"uri", "file://" + escapePath(Root)}};
    return json::Object{
        {"tool", json::Object{{"driver", std::move(Driver)}}},
        {"invocations",
         json::Array{json::Object{{"executionSuccessful", IsComplete}}}},
        {"originalUriBaseIds", json::Object{{RootName, std::move(Base)}}},
        {"columnKind", "utf16CodeUnits"},
        {"results", std::move(Results)}};
  }

private:
  static constexpr const char *RootName = "%SRCROOT%";

  static json::Object content(StringRef Bytes) {
    return json::Object{{"text", asUnicode(Bytes)}};
  }

  /// A single brace would belong to a placeholder (SARIF 2.1.0, 3.11.5).
  static json::Object message(StringRef Words) {
    std::string Escaped;
    for (const char C : Words)
      Escaped.append(C == '{' || C == '}' ? 2 : 1, C);
    return content(Escaped);
  }

  json::Object artifact(StringRef Path) const {
    if (Path.consume_front(Root))
      return json::Object{{"uri", escapePath(Path)}, {"uriBaseId", RootName}};
    return json::Object{{"uri", "file://" + escapePath(Path)}};
  }

  json::Object region(const std::string &Path, Range Where) {
    if (Path != OpenPath) {
      auto Buffer = llvm::MemoryBuffer::getFile(Path);
      OpenPath = Path;
      OpenText = Buffer ? (*Buffer)->getBuffer() : "";
      // A byte order mark has no column.
      StringRef Visible = OpenText;
      Hidden = Visible.consume_front("\xEF\xBB\xBF") ? 3 : 0;
      Lines.emplace(Visible);
    }
    const LineColumn Begin = Lines->at(std::max(Where.Begin, Hidden) - Hidden);
    const LineColumn End = Lines->at(std::max(Where.End, Hidden) - Hidden);
    return json::Object{{"startLine", Begin.Line + 1},
                        {"startColumn", Begin.Column + 1},
                        {"endLine", End.Line + 1},
                        {"endColumn", End.Column + 1}};
  }

  json::Object location(const Spot &At) {
    if (At.Path.empty())
      return {};
    return json::Object{{"physicalLocation",
                         json::Object{{"artifactLocation", artifact(At.Path)},
                                      {"region", region(At.Path, At.Where)}}}};
  }

  json::Object fix(const std::string &Path, const Diagnosis::Fix &Fix) {
    json::Array Replacements;
    for (const Diagnosis::Change &Each : Fix.Changes)
      Replacements.push_back(
          json::Object{{"deletedRegion", region(Path, Each.Where)},
                       {"insertedContent", content(Each.With)}});
    json::Object Change{{"artifactLocation", artifact(Path)},
                        {"replacements", std::move(Replacements)}};
    return json::Object{{"description", message(Fix.Title)},
                        {"artifactChanges", json::Array{std::move(Change)}}};
  }

  llvm::SmallString<128> Root;
  std::set<std::string> Rules;
  /// The file of the latest region.
  std::string OpenPath, OpenText;
  unsigned Hidden = 0;
  std::optional<Positions> Lines;
};

} // namespace

std::string formatSarif(llvm::ArrayRef<Diagnosis> Diagnoses, bool Passed) {
  // A warning that is made an error does not cut the check short.
  const bool IsComplete =
      Passed || (llvm::any_of(Diagnoses, std::mem_fn(&Diagnosis::IsError)) &&
                 llvm::none_of(Diagnoses, [](const Diagnosis &D) {
                   return D.Name.empty();
                 }));
  SarifWriter Writer;
  json::Array Results;
  for (const Diagnosis &D : Diagnoses)
    Results.push_back(Writer.result(D));
  const json::Value Log = json::Object{
      {"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
      {"version", "2.1.0"},
      {"runs", json::Array{Writer.run(std::move(Results), IsComplete)}}};
  return llvm::formatv("{0:2}\n", Log);
}

} // namespace depragma
