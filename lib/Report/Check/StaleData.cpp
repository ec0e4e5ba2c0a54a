//===- StaleData.cpp - Reads of a copy that was not updated ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   #pragma acc data copy(a)
//   {
//     #pragma acc parallel loop
//     for (i = 0; i < n; i++) a[i] = i;
//     print(a[0]);                         needs `update self(a)` before it
//   }
//
// Such a program works only where the device shares the host's memory.
//
//===----------------------------------------------------------------------===//

#include "Conflicts.h"
#include "depragma/Facts/Expressions.h"

using namespace clang;

namespace depragma::check {

/// The clauses of `C` that map the elements of `Variable`.
static SmallVector<const Clause *> mapsOf(const Construct &C,
                                          const ValueDecl *Variable) {
  SmallVector<const Clause *> Found;
  for (const Clause &Each : C.Dir->clauses(ClauseKind::Map))
    for (const ListItem &Item : Each.Items)
      if (namedVariable(C[Item.Base]) == Variable &&
          !(Item.Subscripts.empty() && typeOf(Variable)->isPointerType()))
        Found.push_back(&Each);
  return Found;
}

static bool mayCopy(const Clause &Map, bool ToDevice) {
  using enum MapType;
  return !(Map.is(Alloc) || Map.is(Create) ||
           (ToDevice ? Map.is(From) || Map.is(Copyout)
                     : Map.is(To) || Map.is(Copyin)));
}

namespace {

class StaleJudge {
public:
  explicit StaleJudge(const AccessPair &Pair)
      : Pair(Pair), S(Pair.Function.S), Write(Pair.A), Read(Pair.B),
        Variable(Write.Name), ToDevice(isOnHost(Write.In)) {}

  bool run() const {
    const auto Orders = Pair.Function.between(Write.Lvalue, Read.Lvalue);
    const Construct *Holder = findHolder();
    if (!Holder || Pair.Function.mayWaitIn(Orders.first, Orders.second) ||
        mayBeMoved(Orders) || mayBeReplaced(Orders))
      return false;
    const bool IsThroughout =
        !Holder->Body || Pair.isIn(ToDevice ? Write : Read, *Holder);
    if (!IsThroughout &&
        llvm::any_of(mapsOf(*Holder, Variable), [&](const Clause *Map) {
          return mayCopy(*Map, ToDevice);
        }))
      return false;
    const Stmt *Both = Pair.Function.common(Write.Lvalue, Read.Lvalue);
    if (!Pair.Samples.collide(
            Write, Read,
            {.Region = Both, .Running = Both, .Start = Orders.first},
            [&](const Sample &One, const Sample &Other) {
              return Pair.agreeAround(Both, One, Other);
            }))
      return false;
    report(*Holder, IsThroughout);
    return true;
  }

private:
  const MemoryAccess &onDevice() const { return ToDevice ? Read : Write; }

  /// The construct that gives the variable its place on the device. Null if
  /// there is none, or if a clause leaves in doubt where the code runs.
  const Construct *findHolder() const {
    const Construct *Holder = nullptr;
    for (const Construct *C : Pair.Function.Constructs) {
      const bool IsAround = Pair.isIn(onDevice(), *C);
      const bool Maps = !mapsOf(*C, Variable).empty();
      if ((IsAround || Maps) &&
          (C->Dir->find(ClauseKind::If) || C->Dir->find(ClauseKind::Self) ||
           C->Dir->find(ClauseKind::Device) || C->Dir->find(MapType::NoCreate)))
        return nullptr;
      if (!Maps || S.Map.first(C->Marker) > onDevice().Order)
        continue;
      if (C->is(Leaf::ExitData))
        Holder = nullptr;
      else if (!Holder && (IsAround || isSureEntry(*C)))
        Holder = C;
    }
    return Holder;
  }

  bool isSureEntry(const Construct &C) const {
    return C.is(Leaf::EnterData) && C.DirectlyInBlock &&
           S.Map.isWithin(onDevice().Lvalue, C.Block);
  }

  /// Whether another directive may copy the variable in between.
  bool mayBeMoved(std::pair<unsigned, unsigned> Orders) const {
    return llvm::any_of(Pair.Function.Constructs, [&](const Construct *C) {
      if (S.Map.order(C->Marker) < Orders.first ||
          S.Map.first(C->Marker) > Orders.second)
        return false;
      // These may name the same memory by another pointer.
      return C->is(Leaf::Update) || C->is(Leaf::ExitData) ||
             C->is(Leaf::EnterData) || C->Dir->findIf([](const Clause &Each) {
               return Each.has(Modifier::Always);
             });
    });
  }

  /// Whether the reader's side may have given the element another value.
  bool mayBeReplaced(std::pair<unsigned, unsigned> Orders) const {
    const FunctionAccesses &Function = Pair.Function;
    return llvm::any_of(
        S.Plans.Facts.of(*onDevice().In).usesOf(Variable), [&](const Use &U) {
          const unsigned Order = S.Map.order(U.Ref);
          return U.Site == UseSite::Code && Order >= Orders.first &&
                 Order < S.Map.first(Read.Lvalue) &&
                 isOnHost(Function.around(U.Ref)) != ToDevice &&
                 !isTargetOfSameStore(U.Ref);
        });
  }

  /// As in `a[i] = a[i] + 1`, where the store comes after the read.
  bool isTargetOfSameStore(const Stmt *Ref) const {
    const Operation Op = asOperation(Pair.Function.common(Ref, Read.Lvalue));
    return Op.assigns() && S.Map.isWithin(Ref, Op.Left) &&
           areSameExpression(Op.Left, Read.Lvalue, S.File.AST);
  }

  void report(const Construct &Holder, bool IsThroughout) const {
    const std::string Reader = ToDevice ? "device" : "host";
    const std::string Writer = ToDevice ? "host" : "device";
    Diagnosis &D = S.warn(Read.Lvalue->getBeginLoc(), "stale-data",
                          "the " + Reader + " reads " + quoted(Variable) +
                              " here, but nothing copies to it what the " +
                              Writer + " has written");
    D.Notes.push_back({spotOf(Write.Lvalue->getBeginLoc(), S.File.SM),
                       "the " + Writer + " writes it here"});
    D.Notes.push_back(
        {spotOf(Holder.Dir->Location, S.File.SM),
         IsThroughout ? "it is on the device from here on, so it needs an "
                        "'update' in between"
                      : "this directive does not copy it to the " + Reader});
  }

  const AccessPair &Pair;
  const Search &S;
  const MemoryAccess &Write, &Read;
  const ValueDecl *Variable;
  const bool ToDevice;
};

} // namespace

bool findStaleData(const AccessPair &Pair) {
  return Pair.A.Writes && Pair.B.Reads && Pair.A.Name == Pair.B.Name &&
         isOnHost(Pair.A.In) != isOnHost(Pair.B.In) &&
         !Pair.Function.S.Plans.Tree.sharesAllMemory() &&
         StaleJudge(Pair).run();
}

} // namespace depragma::check
