//===- Server.cpp - The command `lsp` -------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Server.h"
#include "Answers.h"
#include "Connection.h"
#include "depragma/Compile/Cuda.h"
#include "depragma/Toolchain/Failure.h"
#include "depragma/Toolchain/Process.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"
#include <list>
#include <unistd.h>

using namespace llvm;

namespace depragma::editor {

/// The editor's other server, and the user's build, need the machine too.
static constexpr size_t MaxJobs = 2;

static constexpr StringLiteral FilesChanged = "workspace/didChangeWatchedFiles";

/// The real path, even of a file that has not been saved yet.
static std::string realPathOfDraft(StringRef Path) {
  if (sys::fs::exists(Path))
    return realPath(Path);
  SmallString<128> Real(realPath(sys::path::parent_path(Path)));
  sys::path::append(Real, sys::path::filename(Path));
  return std::string(Real);
}

namespace {

using Reply = protocol::Callback<json::Value>;
using protocol::ErrorCode;

/// A request that waits for its document's parse, and then perhaps for a job.
struct PendingRequest {
  json::Value Id;
  Document *About;
  Reply Answer;
  /// Called once the document is inspected.
  unique_function<void(PendingRequest &)> Proceed;
  std::unique_ptr<Jobs::Handle> Job = nullptr;
};

class Server : public Workspace {
public:
  Server(const CommandLine &Line, const CompileCommand &Flags)
      : Workspace(Line, Flags) {
    protocol::MessageHandler &On = Link.Handlers;
    On.method("initialize", this, &Server::initialize);
    On.notification("initialized", this, &Server::watchFiles);
    On.method("shutdown", this, &Server::shutdown);
    On.notification("$/setTrace", this, &Server::setTrace);
    On.notification("$/cancelRequest", this, &Server::cancel);
    On.notification("textDocument/didOpen", this, &Server::didOpen);
    On.notification("textDocument/didChange", this, &Server::didChange);
    On.notification("textDocument/didSave", this, &Server::didSave);
    On.notification("textDocument/didClose", this, &Server::didClose);
    On.notification(FilesChanged, this, &Server::didChangeFiles);
    On.method("textDocument/hover", this, &Server::hover);
    On.method("textDocument/inlayHint", this, &Server::inlayHint);
    On.method("textDocument/codeAction", this, &Server::codeAction);
    On.method("codeAction/resolve", this, &Server::resolve);
    On.method("workspace/executeCommand", this, &Server::execute);
    On.method("depragma/preview", this, &Server::preview);
  }

  Error run() {
    consumeError(Link.Transport.run(Link.Handlers));
    return fromStatus(
        Link.Is == Connection::Phase::ShuttingDown ? ExitDone : ExitBadInput);
  }

private:
  Drafts drafts() const override {
    Drafts Unsaved;
    for (const Document &Each : Documents)
      if (!Each.isSaved())
        Unsaved[Each.file().Real] = Each.file().Code;
    return Unsaved;
  }

  void inspected(Document &Which) override {
    const OpenFile &File = Which.file();
    Link.Transport.notify(
        "textDocument/publishDiagnostics",
        json::Object{{"uri", File.Uri},
                     {"version", File.Version},
                     {"diagnostics", Which.diagnostics(/*WithFixes=*/false)}});
    // The client asks again by itself only after an edit of the same file.
    if (Invalidated.erase(File.Uri) && Client.RefreshesHints)
      Link.ask("workspace/inlayHint/refresh", nullptr);
    proceed();
  }

  void show(protocol::MessageType Type, const std::string &Message) {
    Link.Transport.notify(
        "window/showMessage",
        protocol::ShowMessageParams(Type, "depragma: " + Message));
  }

  void warnOnce(const std::string &Problem) override {
    if (GivenWarnings.insert(Problem).second)
      show(protocol::MessageType::Warning, Problem);
  }

  void trace(const Twine &Event) override {
    if (Traces)
      Link.Transport.notify("$/logTrace",
                            json::Object{{"message", Event.str()}});
  }

  void schedule() {
    for (Document &Each : Documents)
      if (Work.running() < MaxJobs && Link.Is == Connection::Phase::Serving)
        Each.advance(&Each == &Documents.front());
  }

  /// Finds an open document, and puts it first in the line for work.
  Document *touch(const protocol::URIForFile &Uri) {
    const auto Found = find_if(Documents, [&](const Document &Each) {
      return Each.file().Path == Uri.file();
    });
    if (Found == Documents.end())
      return nullptr;
    Documents.splice(Documents.begin(), Documents, Found);
    return &Documents.front();
  }

  void invalidateDependents(const Document &Changed) {
    for (Document &Each : Documents)
      if (Changed.mayAffect(Each)) {
        Each.invalidate();
        Invalidated.insert(Each.file().Uri);
      }
  }

  //--- Requests ---------------------------------------------------------------

  void enqueue(const protocol::URIForFile &Uri, Reply Answer,
               unique_function<void(PendingRequest &)> Proceed) {
    Document *About = touch(Uri);
    if (!About)
      return Answer(protocolError(ErrorCode::InvalidParams,
                                  "'" + Uri.uri() + "' is not open"));
    Requests.push_back(
        {Link.CurrentId, About, std::move(Answer), std::move(Proceed)});
    proceed();
  }

  void proceed() {
    for (PendingRequest &Each : Requests)
      if (Each.Proceed && Each.About->isInspected())
        std::exchange(Each.Proceed, nullptr)(Each);
    Requests.remove_if(
        [](const PendingRequest &Each) { return !Each.Proceed && !Each.Job; });
  }

  void cancelRequests(ErrorCode Code, StringRef Why,
                      function_ref<bool(const PendingRequest &)> Test) {
    Requests.remove_if([&](PendingRequest &Each) {
      if (!Test(Each))
        return false;
      Each.Answer(protocolError(Code, Why));
      return true;
    });
  }

  void cancelRequestsFor(const Document &Changed) {
    cancelRequests(
        ErrorCode::ContentModified, "the document has changed",
        [&](const PendingRequest &Each) { return Each.About == &Changed; });
  }

  /// Gives `Finish` the files that outlining changes, for it to make an answer.
  void enqueueOutline(
      const OutlineParams &What, Reply Answer,
      unique_function<json::Value(json::Array &, const OpenFile &)> Finish) {
    enqueue(
        What.Uri, std::move(Answer),
        [this, What, Finish = std::move(Finish)](PendingRequest &Q) mutable {
          const OpenFile &File = Q.About->file();
          const ParseConfig *How = Q.About->config();
          if (What.Version.value_or(File.Version) != File.Version || !How)
            return Q.Answer(protocolError(ErrorCode::ContentModified,
                                          "the document has changed"));
          CudaOptions Target(Flags);
          Target.Enabled = What.ForCuda;
          trace("parsing " + File.Path + " to outline it");
          Q.Job = Work.start(
              [&] {
                return outline(File, *How, What, Target.kernels(), drafts());
              },
              [this, &Q, Finish = std::move(Finish)](
                  Expected<std::string> Bytes) mutable {
                Expected<json::Array> Files = takeFiles(std::move(Bytes));
                Q.Answer(Files ? Expected<json::Value>(
                                     Finish(*Files, Q.About->file()))
                               : Files.takeError());
                Q.Job.reset();
                proceed();
              });
        });
  }

  Expected<json::Array> takeFiles(Expected<std::string> Bytes) {
    if (!Bytes)
      return protocolError(ErrorCode::RequestFailed,
                           toString(Bytes.takeError()));
    json::Object Head = unpack(*Bytes);
    if (const std::optional<StringRef> Why = Head.getString("error"))
      return protocolError(ErrorCode::RequestFailed, *Why);
    if (const auto Warnings = field<Words>(Head, "warnings"); !Warnings.empty())
      show(protocol::MessageType::Warning, llvm::join(Warnings, "\n"));
    return std::move(*Head.getArray("files"));
  }

  //--- Handlers ---------------------------------------------------------------

  void initialize(const AnyParams &Params, Reply Answer) {
    Link.Is = Connection::Phase::Serving;
    Client = ClientCapabilities::from(Params.Value);
    const json::Object *Fields = Params.Value.getAsObject();
    Traces = Fields && Fields->getString("trace").value_or("off") != "off";
    json::Object Sync{
        {"openClose", true},
        {"change",
         static_cast<int>(protocol::TextDocumentSyncKind::Incremental)},
        {"save", true}};
    json::Object Actions{
        {"codeActionKinds", json::Array{"quickfix", "refactor.extract"}},
        {"resolveProvider", true}};
    json::Object Capabilities{{"positionEncoding", "utf-16"},
                              {"textDocumentSync", std::move(Sync)},
                              {"hoverProvider", true},
                              {"inlayHintProvider", true},
                              {"codeActionProvider", std::move(Actions)}};
    if (!Client.ResolvesEdits)
      Capabilities["executeCommandProvider"] =
          json::Object{{"commands", json::Array{OutlineCommand}}};
    Answer(json::Object{
        {"capabilities", std::move(Capabilities)},
        {"serverInfo",
         json::Object{{"name", "depragma"}, {"version", DEPRAGMA_VERSION}}}});
  }

  /// A client reports changes on disk only to a server that has asked.
  void watchFiles(const AnyParams & /*Params*/) {
    if (!Client.WatchesFiles)
      return;
    json::Array Watchers;
    for (const char *Pattern : {"**/compile_commands.json",
                                "**/*.{h,hh,hpp,hxx,inc,inl,ipp,tpp,txx,icc}"})
      Watchers.push_back(json::Object{{"globPattern", Pattern}});
    json::Object Registration{
        {"id", "depragma.files"},
        {"method", FilesChanged},
        {"registerOptions", json::Object{{"watchers", std::move(Watchers)}}}};
    Link.ask(
        "client/registerCapability",
        json::Object{{"registrations", json::Array{std::move(Registration)}}});
  }

  void shutdown(const AnyParams & /*Params*/, Reply Answer) {
    Link.Is = Connection::Phase::ShuttingDown;
    cancelRequests(ErrorCode::RequestCancelled, "the server is shutting down",
                   [](const PendingRequest &) { return true; });
    Documents.clear();
    Answer(nullptr);
  }

  void setTrace(const AnyParams &Params) {
    if (const json::Object *Fields = Params.Value.getAsObject())
      Traces = Fields->getString("value").value_or("off") != "off";
  }

  void cancel(const AnyParams &Params) {
    const json::Object *Fields = Params.Value.getAsObject();
    if (const json::Value *Id = Fields ? Fields->get("id") : nullptr)
      cancelRequests(
          ErrorCode::RequestCancelled, "the request was cancelled",
          [&](const PendingRequest &Each) { return Each.Id == *Id; });
  }

  void didOpen(const protocol::DidOpenTextDocumentParams &Params) {
    const protocol::TextDocumentItem &Item = Params.textDocument;
    forget(Item.uri);
    const Document &New = Documents.emplace_front(
        *this, OpenFile{Item.uri.uri().str(), Item.uri.file().str(),
                        realPathOfDraft(Item.uri.file()), Item.languageId,
                        Item.text, Item.version});
    if (!New.isSaved())
      invalidateDependents(New);
  }

  void didChange(const protocol::DidChangeTextDocumentParams &Params) {
    if (Document *Changed = touch(Params.textDocument.uri)) {
      cancelRequestsFor(*Changed);
      Changed->change(Params);
      invalidateDependents(*Changed);
    }
  }

  void didSave(const protocol::DidCloseTextDocumentParams &Params) {
    if (Document *Saved = touch(Params.textDocument.uri)) {
      Saved->noteSave();
      Saved->rescanDisk();
    }
  }

  void didChangeFiles(const AnyParams & /*Params*/) {
    for (Document &Each : Documents) {
      Each.noteSave();
      Each.rescanDisk();
      Invalidated.insert(Each.file().Uri);
    }
  }

  void forget(const protocol::URIForFile &Uri) {
    if (const Document *Old = touch(Uri)) {
      cancelRequestsFor(*Old);
      if (!Old->isSaved())
        invalidateDependents(*Old);
      Documents.pop_front();
    }
  }

  void didClose(const protocol::DidCloseTextDocumentParams &Params) {
    forget(Params.textDocument.uri);
    Link.Transport.notify("textDocument/publishDiagnostics",
                          json::Object{{"uri", Params.textDocument.uri},
                                       {"diagnostics", json::Array()}});
  }

  void hover(const protocol::TextDocumentPositionParams &Params, Reply Answer) {
    enqueue(Params.textDocument.uri, std::move(Answer),
            [Params](PendingRequest &Q) {
              Q.Answer(hoverAt(*Q.About, Params.position));
            });
  }

  void inlayHint(const protocol::InlayHintsParams &Params, Reply Answer) {
    enqueue(Params.textDocument.uri, std::move(Answer),
            [Params](PendingRequest &Q) {
              Q.Answer(hintsIn(*Q.About, Params.range));
            });
  }

  void codeAction(const ActionParams &Params, Reply Answer) {
    enqueue(Params.Which.uri, std::move(Answer),
            [this, Params](PendingRequest &Q) {
              Q.Answer(actionsAt(*Q.About, Params, Client));
            });
  }

  static Expected<OutlineParams> outlineParams(const json::Value &Value) {
    return protocol::MessageHandler::parse<OutlineParams>(Value, "outline",
                                                          "action");
  }

  void resolve(const AnyParams &Params, Reply Answer) {
    const json::Object *Action = Params.Value.getAsObject();
    if (!Action || !Action->get("data"))
      return Answer(Params.Value);
    Expected<OutlineParams> What = outlineParams(*Action->get("data"));
    if (!What)
      return Answer(What.takeError());
    enqueueOutline(*What, std::move(Answer),
                   [this, Whole = *Action](json::Array &Files,
                                           const OpenFile &File) mutable {
                     Whole["edit"] = workspaceEdit(Files, File, Client);
                     return json::Value(std::move(Whole));
                   });
  }

  void execute(const AnyParams &Params, Reply Answer) {
    const json::Object *Call = Params.Value.getAsObject();
    const json::Array *Arguments = Call ? Call->getArray("arguments") : nullptr;
    if (!Arguments || Arguments->size() != 1 ||
        Call->getString("command") != OutlineCommand)
      return Answer(protocolError(ErrorCode::InvalidParams, "unknown command"));
    Expected<OutlineParams> What = outlineParams(Arguments->front());
    if (!What)
      return Answer(What.takeError());
    enqueueOutline(
        *What, std::move(Answer),
        [this](json::Array &Files, const OpenFile &File) {
          Link.ask("workspace/applyEdit",
                   json::Object{{"label", "Outline"},
                                {"edit", workspaceEdit(Files, File, Client)}});
          return json::Value(nullptr);
        });
  }

  void preview(const OutlineParams &What, Reply Answer) {
    enqueueOutline(
        What, std::move(Answer), [](json::Array &Files, const OpenFile &) {
          for (json::Value &Each : Files)
            Each.getAsObject()->erase("edits");
          return json::Value(json::Object{{"files", std::move(Files)}});
        });
  }

  Connection Link{
      [this] { Work.waitFor(STDIN_FILENO, [this] { schedule(); }); }};
  ClientCapabilities Client;
  bool Traces = false;
  /// The most recently used comes first.
  std::list<Document> Documents;
  std::list<PendingRequest> Requests;
  /// The documents that are parsed again for a change elsewhere.
  StringSet<> Invalidated;
  StringSet<> GivenWarnings;
};

} // namespace
} // namespace depragma::editor

Error depragma::serve(const CommandLine &Line, const CompileCommand &Flags) {
  return editor::Server(Line, Flags).run();
}
