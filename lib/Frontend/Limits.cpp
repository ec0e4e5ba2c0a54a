//===- Limits.cpp - What is too much, and what a crash does ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Frontend/Limits.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/thread.h"
#include <csignal>
#include <mutex>

using namespace clang;

namespace depragma {

static constexpr unsigned StackBytes = 64 << 20;
/// The rest is for what the parser does between two tokens.
static constexpr unsigned ParserStackBytes = StackBytes / 4 * 3;

static void enableRecovery() {
  llvm::CrashRecoveryContext::Enable();
  // LLVM's handler could not run once the stack has overflowed.
  struct sigaction Action = {};
  sigaction(SIGSEGV, nullptr, &Action);
  Action.sa_flags |= SA_ONSTACK;
  sigaction(SIGSEGV, &Action, nullptr);
}

static int runRecovering(llvm::function_ref<void()> Work) {
  auto Recovery = std::make_unique<llvm::CrashRecoveryContext>();
  if (Recovery->RunSafely(Work))
    return 0;
  // As a shell gives it.
  const int Signal = std::max(Recovery->RetCode - 128, 0);
  // Its destructor would run Clang's, which use what was on the lost stack.
  llvm::BuryPointer(std::move(Recovery));
  return Signal;
}

int runContained(llvm::function_ref<void()> Work) {
  static std::once_flag Once;
  std::call_once(Once, enableRecovery);
  static constexpr size_t SpareBytes = 128 << 10;
  const auto Spare = std::make_unique_for_overwrite<char[]>(SpareBytes);
  int Signal = 0;
  llvm::thread(std::optional(StackBytes), [&] {
    const stack_t Ours = {Spare.get(), 0, SpareBytes};
    stack_t Earlier;
    sigaltstack(&Ours, &Earlier);
    Signal = runRecovering(Work);
    sigaltstack(&Earlier, nullptr);
  }).join();
  return Signal;
}

static uintptr_t stackPosition() {
  return reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
}

LimitWatch::LimitWatch(Reporter &Report, DiagnosticConsumer &Output)
    : Report(Report), Output(Output), StackStart(stackPosition()) {}

void LimitWatch::stop(SourceLocation Where, const Twine &Problem) {
  Report.error(Where, Problem);
  if (auto *Context = llvm::CrashRecoveryContext::GetCurrent()) {
    // This prints the diagnostics that have been held back.
    Output.EndSourceFile();
    Context->HandleExit(1);
  }
}

std::string refusalOf(StringRef Contents) {
  if (Contents.size() > MostFileBytes)
    return "this file has more than " + std::to_string(MostFileBytes >> 20) +
           " MiB, which is depragma's limit";
  // Further on, a null may be in a comment or a string.
  if (Contents.take_front(8).contains('\0'))
    return "this file is binary or UTF-16; a source must be UTF-8, or in "
           "another encoding that keeps ASCII as it is";
  return "";
}

static std::string tooDeep() {
  return "this code is nested too deeply; depragma's limit is " +
         std::to_string(DeepestCode) + " levels";
}

void LimitWatch::count(SourceLocation Where) {
  if (++Tokens == MostTokens + 1)
    stop(Where, "this file and its headers expand to more than " +
                    Twine(MostTokens) + " tokens, which is depragma's limit");
  if (stackPosition() + ParserStackBytes < StackStart)
    stop(Where, tooDeep());
}

void LimitWatch::checkFile(const SourceManager &SM, FileID File) {
  if (const std::string Problem = refusalOf(SM.getBufferData(File));
      !Problem.empty())
    stop(SM.getLocForStartOfFile(File), Problem);
}

namespace {

/// It does not recurse over statements itself.
class DepthChecker : public ConstDynamicRecursiveASTVisitor {
public:
  DepthChecker(const SourceManager &SM, const UnitRecord &Unit,
               Reporter &Report)
      : SM(SM), Unit(Unit), Report(Report) {
    for (const PreprocessorRecord &Each : Unit.Files)
      for (const Directive &D : Each.Directives)
        Markers.insert(D.Location);
  }

  bool TraverseDecl(const Decl *D) override {
    return !D ||
           (isa<FunctionDecl, TemplateDecl>(D) &&
            !Unit.ByID.contains(
                SM.getFileID(SM.getExpansionLoc(D->getLocation())))) ||
           ConstDynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool dataTraverseStmtPre(const Stmt *S) override {
    if (Report.failed())
      return false;
    // The start of an expression would be found by recursion.
    if (const auto *E = dyn_cast<Expr>(S); ++Depth > DeepestCode)
      return Report.error(E ? E->getExprLoc() : S->getBeginLoc(), tooDeep());
    if (isMarker(S) && ++Constructs > DeepestConstructs)
      return Report.error(S->getBeginLoc(),
                          "this construct is nested too deeply; depragma's "
                          "limit is " +
                              Twine(DeepestConstructs) + " levels");
    return true;
  }

  bool dataTraverseStmtPost(const Stmt *S) override {
    --Depth;
    Constructs -= isMarker(S);
    return true;
  }

private:
  bool isMarker(const Stmt *S) const {
    return isa<IfStmt>(S) && Markers.contains(S->getBeginLoc());
  }

  const SourceManager &SM;
  const UnitRecord &Unit;
  Reporter &Report;
  llvm::DenseSet<SourceLocation> Markers;
  unsigned Depth = 0, Constructs = 0;
};

} // namespace

bool checkDepth(ASTContext &AST, const UnitRecord &Unit, Reporter &Report) {
  DepthChecker(AST.getSourceManager(), Unit, Report).TraverseAST(AST);
  return !Report.failed();
}

} // namespace depragma
