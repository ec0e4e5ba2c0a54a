//===- Answers.cpp - The answers that need no parse -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Answers.h"

using namespace llvm;

namespace depragma::editor {

/// The member at the end of `Names`, or null.
static const json::Value *memberAt(const json::Value &Root,
                                   ArrayRef<StringRef> Names) {
  const json::Value *Value = &Root;
  for (const StringRef Name : Names) {
    const json::Object *Fields = Value ? Value->getAsObject() : nullptr;
    Value = Fields ? Fields->get(Name) : nullptr;
  }
  return Value;
}

ClientCapabilities
ClientCapabilities::from(const json::Value &InitializeParams) {
  // Whether the member is `Wanted`, or is a list with that in it.
  const auto Has = [&](ArrayRef<StringRef> Names, const json::Value &Wanted) {
    const json::Value *All = memberAt(InitializeParams, {"capabilities"});
    const json::Value *Value = All ? memberAt(*All, Names) : nullptr;
    return Value &&
           (Value->getAsArray() ? is_contained(*Value->getAsArray(), Wanted)
                                : *Value == Wanted);
  };
  return {
      Has({"textDocument", "codeAction", "dataSupport"}, true) &&
          Has({"textDocument", "codeAction", "resolveSupport", "properties"},
              "edit"),
      Has({"workspace", "workspaceEdit", "documentChanges"}, true),
      Has({"workspace", "workspaceEdit", "resourceOperations"}, "create"),
      Has({"workspace", "inlayHint", "refreshSupport"}, true),
      Has({"workspace", "didChangeWatchedFiles", "dynamicRegistration"}, true)};
}

bool fromJSON(const json::Value &Value, ActionParams &Result, json::Path Path) {
  json::ObjectMapper Fields(Value, Path);
  const json::Value *Only = memberAt(Value, {"context", "only"});
  return Fields && Fields.map("textDocument", Result.Which) &&
         Fields.map("range", Result.Where) &&
         (!Only || Only->getAsNull() || fromJSON(*Only, Result.Only, Path));
}

json::Value hoverAt(const Document &Doc, protocol::Position Where) {
  const Positions Lines(Doc.file().Code);
  const unsigned Offset = bytesOf({Where, Where}, Lines).Begin;
  Words Parts;
  Range Directive;
  // A macro may make several.
  for (const Annotation &Region : Doc.regions())
    if (Region.Where.contains(Offset)) {
      Parts.push_back(field<std::string>(Region.Data, "hover"));
      Directive = Region.Where;
    }
  if (Parts.empty())
    return nullptr;
  if (!Doc.compiles())
    Parts.insert(Parts.begin(),
                 "*As it was when this file last had no error.*\n");
  protocol::Hover Result(rangeOf(Directive, Lines));
  Result.contents.value = llvm::join(Parts, "\n");
  return Result;
}

json::Value hintsIn(const Document &Doc, const protocol::Range &Where) {
  const Positions Lines(Doc.file().Code);
  const Range Bytes = bytesOf(Where, Lines);
  json::Array Hints;
  for (const Annotation &Region : Doc.regions())
    if (Bytes.Begin <= Region.Where.End && Region.Where.End <= Bytes.End)
      for (json::Value Hint : *Region.Data.getArray("hints")) {
        (*Hint.getAsObject())["position"] = rangeOf(Region.Where, Lines).end;
        Hints.push_back(std::move(Hint));
      }
  return Hints;
}

json::Value workspaceEdit(const json::Array &Files, const OpenFile &Open,
                          const ClientCapabilities &Client) {
  json::Object ByUri;
  json::Array InOrder;
  for (const json::Value &Value : Files) {
    const json::Object &Each = *Value.getAsObject();
    const auto Uri = field<std::string>(Each, "uri");
    if (field<bool>(Each, "isNew"))
      InOrder.push_back(json::Object{{"kind", "create"}, {"uri", Uri}});
    json::Object Which{{"uri", Uri}, {"version", nullptr}};
    if (Uri == Open.Uri)
      Which["version"] = Open.Version;
    InOrder.push_back(json::Object{{"textDocument", std::move(Which)},
                                   {"edits", *Each.get("edits")}});
    ByUri[Uri] = *Each.get("edits");
  }
  if (Client.TakesVersions || Client.CreatesFiles)
    return json::Object{{"documentChanges", std::move(InOrder)}};
  return json::Object{{"changes", std::move(ByUri)}};
}

/// Whether a region of this name may be a kernel, or hold one.
static bool mayHoldKernel(const Annotation &Region) {
  const StringRef Name = *Region.Data.getString("name");
  return any_of(ArrayRef<StringRef>{"omp target", "omp parallel for",
                                    "omp parallel loop", "acc parallel",
                                    "acc kernels", "acc serial", "acc data"},
                [&](StringRef Start) { return Name.starts_with(Start); }) &&
         !Name.ends_with("update") && !Name.contains("enter") &&
         !Name.contains("exit");
}

namespace {

class ActionLister {
public:
  ActionLister(const Document &Doc, const ActionParams &Params,
               const ClientCapabilities &Client)
      : Doc(Doc), Params(Params), Client(Client), Lines(Doc.file().Code) {}

  json::Array run() {
    for (json::Value &Each : Doc.diagnostics(/*WithFixes=*/true))
      addFixes(*Each.getAsObject());
    if (Doc.compiles())
      addOutlines();
    return std::move(Actions);
  }

private:
  /// Kinds form a tree, by their dots.
  bool isWanted(StringRef Kind) const {
    return Params.Only.empty() ||
           any_of(Params.Only, [&](const std::string &Each) {
             return Each.empty() || Kind == Each ||
                    Kind.starts_with(Each + ".");
           });
  }

  /// The cursor need only be on the line.
  bool isAsked(const protocol::Range &Where) const {
    return Where.start.line <= Params.Where.end.line &&
           Params.Where.start.line <= Where.end.line;
  }

  void addFixes(json::Object &Diagnostic) {
    json::Array *Listed = Diagnostic.getArray("fixes");
    if (!Listed || !isWanted("quickfix") ||
        !isAsked(field<protocol::Range>(Diagnostic, "range")))
      return;
    const json::Array Fixes = std::move(*Listed);
    Diagnostic.erase("fixes");
    for (const json::Value &Value : Fixes) {
      const json::Object &Fix = *Value.getAsObject();
      const json::Array Files{
          json::Object{{"uri", Doc.file().Uri}, {"edits", *Fix.get("edits")}}};
      Actions.push_back(
          json::Object{{"title", *Fix.get("title")},
                       {"kind", "quickfix"},
                       {"isPreferred", &Value == &Fixes.front()},
                       {"diagnostics", json::Array{json::Object(Diagnostic)}},
                       {"edit", workspaceEdit(Files, Doc.file(), Client)}});
    }
  }

  void addOutlines() {
    const auto *Region = find_if(Doc.regions(), [&](const Annotation &Each) {
      const std::optional<int64_t> End = Each.Data.getInteger("end");
      return End &&
             isAsked(rangeOf({Each.Where.Begin, static_cast<unsigned>(*End)},
                             Lines));
    });
    const bool IsInRegion = Region != Doc.regions().end();
    const bool OffersCuda = Client.CreatesFiles && !Doc.config()->IsViaIncluder;
    if (IsInRegion) {
      const unsigned Line = StringRef(Doc.file().Code)
                                .take_front(Region->Where.Begin)
                                .count('\n');
      addOutline(Line, /*ForCuda=*/false);
      if (OffersCuda && mayHoldKernel(*Region))
        addOutline(Line, /*ForCuda=*/true);
    }
    // Away from a region, these actions would put a light bulb on every line.
    if (Doc.regions().empty() ||
        (!IsInRegion && Params.Only.empty() &&
         none_of(Doc.regions(), [&](const Annotation &Each) {
           return isAsked(rangeOf(Each.Where, Lines));
         })))
      return;
    addOutline(std::nullopt, /*ForCuda=*/false);
    if (OffersCuda && any_of(Doc.regions(), mayHoldKernel))
      addOutline(std::nullopt, /*ForCuda=*/true);
  }

  void addOutline(std::optional<int64_t> Line, bool ForCuda) {
    const StringRef Scope = Line ? "region" : "file";
    const std::string Kind =
        ("refactor.extract.depragma." + Scope + (ForCuda ? ".cuda" : ".cpu"))
            .str();
    if (!isWanted(Kind))
      return;
    const std::string Title =
        ("Outline this " + Scope + (ForCuda ? " as CUDA" : " for CPU threads"))
            .str();
    const json::Value What =
        OutlineParams{Params.Which.uri, Doc.file().Version, Line, ForCuda};
    json::Object Action{{"title", Title}, {"kind", Kind}};
    if (Client.ResolvesEdits)
      Action["data"] = What;
    else
      Action["command"] = json::Object{{"title", Title},
                                       {"command", OutlineCommand},
                                       {"arguments", json::Array{What}}};
    Actions.push_back(std::move(Action));
  }

  const Document &Doc;
  const ActionParams &Params;
  const ClientCapabilities &Client;
  const Positions Lines;
  json::Array Actions;
};

} // namespace

json::Value actionsAt(const Document &Doc, const ActionParams &Params,
                      const ClientCapabilities &Client) {
  return ActionLister(Doc, Params, Client).run();
}

} // namespace depragma::editor
