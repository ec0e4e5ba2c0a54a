//===- Fusion.cpp - Neighbouring regions as one loop ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   #pragma omp parallel for
//   for (i = 0; i < n; i++) y[i] += x[i];       if (!f_fused(0, n, x, y, z)) {
//   #pragma omp parallel for               -->    both regions
//   for (i = 0; i < n; i++) z[i] = y[i];        }
//
// The function checks the whole range once, and then starts one team. So the
// barrier between the loops goes, and the data is fetched once.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"

namespace depragma::nest {

static constexpr size_t MaxFused = 6;

using NodeSet = llvm::DenseSet<const ir::Node *>;

static bool hasPlainCopies(const ir::Node &N) {
  return N.Partials.empty() &&
         llvm::none_of(N.Privates, [](const PrivateCopy &Copy) {
           return Copy.First || Copy.Last || Copy.Reduces || Copy.Allocation;
         });
}

/// Whether `N` gives each thread one block of a loop that counts up by ones.
static bool isPlainLoop(const ir::Node &N, const NodeSet &Free) {
  const auto *Share = N.get<ir::Workshare>();
  return Free.contains(&N) && N.Children.empty() && hasPlainCopies(N) &&
         N.Operations.size() == (N.is<ir::Fork>() ? 2 : 1) && Share->Threads &&
         Share->Threads->IsComputed && !Share->Threads->Chunk &&
         !Share->Teams && N.Loops->Loops.size() == 1 &&
         N.Loops->Loops.front().LiteralStep == 1;
}

/// Whether `N` starts a default team for such a loop, or for a block of them.
static bool isPlainRegion(const ir::Node &N, const NodeSet &Free) {
  const auto *Team = N.get<ir::Fork>();
  if (!Team || Team->Threads || Team->If || Team->Affinity ||
      Team->IsAutomatic || !N.DirectlyInBlock || !N.Broadcast.empty() ||
      N.Function->isDependentContext())
    return false;
  if (N.Operations.size() > 1)
    return isPlainLoop(N, Free);
  const auto *Block = dyn_cast<clang::CompoundStmt>(N.Body.Root);
  return Block && hasPlainCopies(N) && !N.Children.empty() &&
         llvm::equal(Block->body(), N.Children,
                     [&](const clang::Stmt *S, const ir::Node *Child) {
                       return S == Child->Site && !Child->is<ir::Fork>() &&
                              isPlainLoop(*Child, Free);
                     });
}

/// Whether nothing but its directive comes between `Next` and the end of `N`.
static bool follows(const ir::Node &N, const ir::Node &Next,
                    const ParsedFile &File) {
  const auto *Place = llvm::find(N.Block->body(), N.Site);
  return Next.Block == N.Block && Place + 1 < N.Block->body_end() &&
         Place[1] == Next.Site &&
         llvm::all_of(
             File.Source.hashLines({N.Body.Where.Begin, Next.Body.Where.End}),
             [](const HashLine &Line) {
               return Line.word(0) == "pragma" && Line.word(1) == "omp";
             });
}

/// Whether a team's threads can run the loop with the level of vectors and the
/// inputs that the thread which starts them has found.
static bool suitsAnyThread(const Draft &D, const ir::Module &M) {
  const auto IsShared = [&](const SiteCode &Code) {
    return !Code.Root || !M.isThreadprivate(Code.Root);
  };
  bool Result =
      llvm::all_of(D.Symbols,
                   [&](const Symbol &S) { return IsShared(S.Value); }) &&
      llvm::all_of(D.Variables,
                   [&](const Variable &V) { return IsShared(V.Value); }) &&
      llvm::all_of(D.Arrays,
                   [&](const Array &A) { return IsShared(A.Pointer); });
  // With no branch, nothing can trap that would not have.
  forEachStmt(D.Code, [&](const Stmt &S) {
    Result &= S.Is == Stmt::Kind::Assign ||
              (S.Is == Stmt::Kind::For && S.Strips == Stmt::Axis::None &&
               (S.IsIndependent || hasLoop(S.Body)));
  });
  forEachExpr(D.Code, [&](const Expr &E, bool) {
    Result &= !llvm::is_contained({"?", "&&", "||"}, E.Text);
  });
  return Result && D.Interior.empty();
}

static std::optional<Nest> fused(const ir::Module &M, const FileFacts &Facts,
                                 const Optimization &How,
                                 const VariableUses &Uses,
                                 llvm::ArrayRef<const ir::Node *> Regions) {
  ir::Node Site;
  Site.Function = Regions.back()->Function;
  Site.OuterFunction = Regions.back()->OuterFunction;
  Site.Site = Regions.back()->Site;
  Site.Loops.emplace();
  const auto Arrange = [&](Draft &Joint) {
    chooseStrips(Joint);
    return suitsAnyThread(Joint, M) ? "" : "it does not suit every thread";
  };
  Draft D;
  if (!optimize({M, Site, Facts, Uses, nullptr, false, Regions}, How, D,
                Arrange)
           .empty())
    return std::nullopt;
  // It saves the start of a team, however little work there is.
  D.LeastWork = 0;
  return D;
}

static void noteFusion(llvm::ArrayRef<ir::Node *> Regions) {
  std::vector<ir::Node *> Loops;
  for (ir::Node *Each : Regions)
    llvm::append_range(Loops, Each->Children.empty()
                                  ? llvm::ArrayRef(Each)
                                  : llvm::ArrayRef(Each->Children));
  for (ir::Node *Each : Loops)
    Each->Optimization += "; it is one of " + std::to_string(Loops.size()) +
                          " loops that are fused";
}

void fuseRegions(ir::Module &M, const FileFacts &Facts, const Optimization &How,
                 const NodeSet &Free, const VariableUses &Uses) {
  std::vector<ir::Node *> Outermost;
  llvm::copy_if(M.Nodes, std::back_inserter(Outermost),
                [](const ir::Node *N) { return !N->Parent; });
  for (llvm::ArrayRef<ir::Node *> Rest = Outermost; !Rest.empty();) {
    size_t Count = 0;
    while (Count < std::min(MaxFused, Rest.size()) &&
           isPlainRegion(*Rest[Count], Free) &&
           (Count == 0 || follows(*Rest[Count - 1], *Rest[Count], Facts.File)))
      ++Count;
    ir::Node &First = *Rest.front();
    const size_t Fewest = First.Children.size() > 1 ? 1 : 2;
    for (; Count >= Fewest && !First.Fused; Count -= First.Fused ? 0 : 1)
      First.Fused = fused(M, Facts, How, Uses, Rest.take_front(Count));
    if (First.Fused) {
      First.LastFused = Rest[Count - 1];
      noteFusion(Rest.take_front(Count));
    }
    Rest = Rest.drop_front(First.Fused ? Count : 1);
  }
}

} // namespace depragma::nest
