//===- Conflicts.cpp - Judges pairs of accesses ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conflicts.h"
#include "depragma/Facts/Expressions.h"

using namespace clang;

namespace depragma::check {

bool AccessPair::anyEnds(
    std::pair<unsigned, unsigned> Orders,
    llvm::function_ref<bool(const Construct &)> Test) const {
  return llvm::any_of(Function.Constructs, [&](const Construct *C) {
    const unsigned End = Function.S.Map.order(C->Marker);
    return Orders.first <= End && End <= Orders.second && Test(*C);
  });
}

bool AccessPair::agreeAround(const Stmt *Code, const Sample &One,
                             const Sample &Other) const {
  return llvm::all_of(One.Loops, [&](const LoopIteration &Each) {
    const LoopIteration *Same = Other.find(Each.Loop);
    return !Same || Same->Ordinal == Each.Ordinal || Each.Loop == Code ||
           !Function.S.Map.isWithin(Code, Each.Loop);
  });
}

/// As in `, where i = 1 and j = 0`.
static std::string describe(const Sample &When, const Stmt *Region,
                            const CodeMap &Map) {
  SmallVector<std::string> Parts;
  for (const LoopIteration &Each : When.Loops)
    if (Each.Counter && Map.isWithin(Each.Loop, Region))
      Parts.push_back(
          Each.Counter->getNameAsString() +
          (Each.Value.IsAssumed
               ? " is in iteration " + std::to_string(Each.Ordinal + 1)
               : " = " +
                     std::to_string(static_cast<int64_t>(Each.Value.Number))));
  return Parts.empty() ? "" : ", where " + llvm::join(Parts, " and ");
}

Diagnosis &AccessPair::warn(Collision Found, StringRef Who,
                            const Stmt *Region) const {
  const Search &S = Function.S;
  const MemoryAccess &Write = A.Writes ? A : B, &Other = A.Writes ? B : A;
  if (!A.Writes)
    std::swap(Found.First, Found.Second);
  Diagnosis &D =
      S.warn(Write.Lvalue->getBeginLoc(), "race",
             "two " + Who + " may use " +
                 (variableAt(Write.Lvalue) ? "" : "the same part of ") +
                 quoted(Write.Name) + " at once: one writes it here" +
                 describe(*Found.First, Region, S.Map));
  D.Notes.push_back({spotOf(Other.Lvalue->getBeginLoc(), S.File.SM),
                     std::string("the other ") +
                         (Other.Writes ? "writes" : "reads") + " it here" +
                         describe(*Found.Second, Region, S.Map)});
  return D;
}

/// Whether both store one constant, so that their order cannot matter.
static bool storeSameConstant(const MemoryAccess &A, const MemoryAccess &B,
                              const ASTContext &AST) {
  if (A.Reads || B.Reads || !A.Store || !B.Store)
    return false;
  const Expr *Value = asOperation(A.Store).Right;
  return !Value->isValueDependent() && Value->isEvaluatable(AST) &&
         areSameExpression(Value, asOperation(B.Store).Right, AST);
}

static bool judgePair(const AccessPair &Pair) {
  const MemoryAccess &A = Pair.A, &B = Pair.B;
  if (!excludeEachOther(A, B) &&
      !storeSameConstant(A, B, Pair.Function.S.File.AST) &&
      (findTeamConflict(Pair) || findTaskConflict(Pair)))
    return true;
  return findStaleData(Pair);
}

/// Reports at most one conflict on the variable for each outermost construct.
static void searchVariable(const FunctionAccesses &Function,
                           ArrayRef<MemoryAccess> Accesses) {
  // Bounds the work, which grows with the square of this.
  constexpr size_t MaxDistance = 64;
  Sampler Samples(Function);
  for (const auto &[Index, A] : llvm::enumerate(Accesses))
    for (const MemoryAccess &B :
         Accesses.drop_front(Index).take_front(MaxDistance)) {
      const Construct *In = A.In ? A.In : B.In;
      if (!In || !(A.Writes || B.Writes))
        continue;
      const Search::Subject Key = Search::subject(*In, (A.Writes ? A : B).Name);
      if (!Function.S.Reported.contains(Key) &&
          judgePair({Function, Samples, A, B}))
        Function.S.Reported.insert(Key);
    }
}

void findConflicts(const Search &S, ArrayRef<const Construct *> Constructs) {
  // The order of the text says too little about code with a `goto`.
  if (anyNode(Constructs.front()->Function->getBody(),
              llvm::IsaPred<LabelStmt>))
    return;
  const FunctionAccesses Function(S, Constructs);
  for (const auto &[Root, Accesses] : Function.ByRoot)
    searchVariable(Function, Accesses);
}

} // namespace depragma::check
