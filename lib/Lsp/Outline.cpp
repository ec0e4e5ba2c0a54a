//===- Outline.cpp - The edits of a code action ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Outline.h"
#include "Inspection.h"
#include "depragma/Check/Sarif.h"
#include "depragma/Driver/Relocation.h"
#include "depragma/Preview/Changes.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace depragma::editor {

bool fromJSON(const json::Value &Value, OutlineParams &Result,
              json::Path Path) {
  json::ObjectMapper Fields(Value, Path);
  std::string Target = "cpu";
  if (!Fields || !Fields.map("uri", Result.Uri) ||
      !Fields.map("version", Result.Version) ||
      !Fields.map("line", Result.Line) || !Fields.mapOptional("target", Target))
    return false;
  Result.ForCuda = Target == "cuda";
  if (!Result.ForCuda && Target != "cpu")
    Path.field("target").report("expected 'cpu' or 'cuda'");
  return Result.ForCuda || Target == "cpu";
}

json::Value toJSON(const OutlineParams &Params) {
  return json::Object{{"uri", Params.Uri.uri().str()},
                      {"version", Params.Version},
                      {"line", Params.Line},
                      {"target", Params.ForCuda ? "cuda" : "cpu"}};
}

static json::Value describeChange(const FileChange &Change,
                                  const std::string &Uri) {
  const std::string Before = Change.Before.value_or("");
  const Positions Lines(Before);
  json::Array Edits;
  for (const Replacement &Each : Change.Edits)
    Edits.push_back(protocol::TextEdit{
        rangeOf({Each.Offset, Each.Offset + Each.Length}, Lines),
        asUnicode(Each.Text)});
  return json::Object{{"uri", Uri},
                      {"text", asUnicode(Change.After)},
                      {"edits", std::move(Edits)},
                      {"isNew", !Change.Before}};
}

static std::string refusal(const Twine &Reason) {
  return pack(json::Object{{"error", asUnicode(Reason.str())}});
}

std::string outline(const OpenFile &File, const Reading &How,
                    const OutlineParams &What, Offload Kernels,
                    const Drafts &Unsaved) {
  if (How.IsHosted && What.ForCuda)
    return refusal("this header's kernels go with the source that includes it; "
                   "use 'depragma translate --target=cuda' on the two");
  DraftChecker Watcher(File, Unsaved);
  TranslateRequest Request = How.with(File, Unsaved);
  Request.Watcher = &Watcher;
  Request.Kernels = Kernels;
  Request.Explains = What.ForCuda ? Detail::Decisions : Detail::Nothing;
  Request.OwnsHeader = [&](StringRef Real) { return Real == File.Real; };
  if (What.Line)
    Request.Only = {static_cast<unsigned>(*What.Line + 1), File.Real};
  std::string Printout;
  raw_string_ostream Out(Printout);
  const std::optional<Translation> Done = translate(Request, Out);
  if (!Done)
    return refusal(Watcher.firstError(Printout));

  Words Warnings;
  for (const Diagnosis &D : Watcher.Printed)
    if (D.Name == "no-kernel")
      Warnings.push_back(asUnicode(D.Message));
  if (What.ForCuda && Done->Kernels.Text.empty())
    for (const RegionReport &Each : Done->Regions)
      if (Each.Kernel)
        return refusal("'" + Each.Name + "' on line " + Twine(Each.Place.Line) +
                       " cannot be a kernel: " + Each.Kernel->Reason);
  for (const OutsideDirective &Each : Done->Outside) {
    const std::string Name = asUnicode(sys::path::filename(Each.Path));
    if (Each.IsNeeded)
      return refusal("'" + Name +
                     "' has a directive that this file depends on; "
                     "use 'depragma translate' on the two");
    Warnings.push_back(
        "the directives in '" + Name +
        "' stay as they are; "
        "outline them too, or build with depragma-cc or depragma-c++");
  }

  const auto Own = find_if(Done->Files, [&](const FileVersion &Each) {
    return Each.Path == File.Real && Each.Edited;
  });
  if (Own == Done->Files.end())
    return refusal(What.Line ? "there is no region on this line"
                             : "this file has no directive to translate");
  json::Array Files{
      describeChange(FileChange(File.Real, File.Code, Own->print()), File.Uri)};
  if (std::optional<FileChange> Change =
          companionChange(File.Path, Done->Kernels)) {
    if (const auto Draft = Unsaved.find(realPath(Change->Path));
        Draft != Unsaved.end())
      Change = FileChange(Change->Path, Draft->second.str(), Change->After);
    Files.push_back(describeChange(*Change, File.Uri + ".cu"));
  }
  return pack(
      json::Object{{"files", std::move(Files)}, {"warnings", Warnings}});
}

} // namespace depragma::editor
