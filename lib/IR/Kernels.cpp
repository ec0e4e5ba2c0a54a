//===- Kernels.cpp - Look-ups in the GPU's nodes, and their invariants ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/IR/Kernels.h"

using namespace clang;

namespace depragma::gpu {

template <class Range, class Field, class Value>
static auto *findBy(const Range &All, Field Key, Value Wanted) {
  auto Found = llvm::find_if(
      All, [&](const auto &Each) { return std::invoke(Key, Each) == Wanted; });
  return Found == All.end() ? nullptr : &*Found;
}

bool Mapping::hasCopyOf(const ValueDecl *Variable) const {
  auto CounterOf = [](const ParallelLoop &Each) { return Each.Form.Counter; };
  return findBy(Privates, &Private::Variable, Variable) ||
         findBy(Loops, CounterOf, Variable);
}

std::vector<const ParallelLoop *> Mapping::nesting() const {
  std::vector<const ParallelLoop *> Order;
  Order.reserve(Loops.size());
  for (const ParallelLoop &Each : Loops)
    Order.push_back(&Each);
  // A check may use the counters of the loops around its own.
  if (OnAxes && !flattened() &&
      llvm::all_of(Loops,
                   [](const ParallelLoop &Each) { return Each.Check.empty(); }))
    llvm::sort(Order, [](auto *A, auto *B) { return A->Axis > B->Axis; });
  if (std::holds_alternative<March>(Tiles))
    std::rotate(Order.begin(), std::next(Order.begin()), Order.end());
  return Order;
}

const ParallelLoop &Mapping::loopOn(unsigned Axis) const {
  return *findBy(Loops, &ParallelLoop::Axis, Axis);
}

const Mapping *DeviceFunction::mappingOf(const Stmt *S) const {
  return findBy(Constructs, [](const Mapping &M) { return M.Of->Site; }, S);
}

const Execution *DeviceFunction::executionOf(const Stmt *S) const {
  auto Found = Executions.find(S);
  return Found == Executions.end() ? nullptr : &Found->second;
}

bool needsHeap(const VarDecl *Variable) {
  static constexpr int64_t LargestLocal = 64L * 1024;
  QualType T = Variable->getType();
  return Variable->hasLocalStorage() &&
         (isVariableArray(T) ||
          Variable->getASTContext().getTypeSizeInChars(T).getQuantity() >
              LargestLocal);
}

Storage DeviceFunction::storageOf(const VarDecl *Variable) const {
  return GroupVariables.lookup_or(
      Variable, needsHeap(Variable) ? Storage::Heap : Storage::Local);
}

const Argument *Region::find(const NamedDecl *Variable) const {
  return findBy(Arguments, &Argument::Variable, Variable);
}

const Launcher *Program::find(const ir::Node &Region) const {
  return findBy(Launchers, &Launcher::Of, &Region);
}

#ifndef NDEBUG
static void assertMapping(const Mapping &M, const DeviceFunction &F) {
  // Work only goes from a group to its parts.
  assert(F.Group <= M.Outside && M.Outside <= M.Inside && M.From <= M.To);
  assert(!M.OnAxes || (M.From == Level::Grid && M.To == Level::Thread &&
                       !M.BlockChunk && !M.ThreadChunk));
  assert(M.IsWhole || std::holds_alternative<std::monostate>(M.Tiles));
  assert(!M.BlockChunk || M.From == Level::Grid);
  assert(!M.ThreadChunk || M.InTeam != Mapping::Role::None);
  assert(M.Exit != Mapping::Barrier::Team || M.HasTeam);
  assert(M.Exit != Mapping::Barrier::Group || M.Outside != Level::Thread);
  assert(!M.Choice || F.Versioned == M.Of);
  for (const Private &Copy : M.Privates) {
    assert(!Copy.isPointee() || Copy.Memory == Storage::Heap || Copy.Rows ||
           Copy.TallyRoom);
    assert(!Copy.TallyRoom || M.Outside == Level::Block);
    assert(Copy.Memory != Storage::Shared || M.Inside != Level::Thread);
    assert(Copy.Into != Private::Merge::Partials || !F.OneBlock);
  }
}

static void assertSteps(ArrayRef<Step> Steps) {
  for (const Step &Each : Steps) {
    assert(!!Each.Kernel + !!Each.Declares + !!Each.Repeats <= 1);
    assertSteps(Each.Body);
    if (!Each.Kernel)
      continue;
    const DeviceFunction &K = *Each.Kernel;
    assert(K.OneBlock == (Each.Launch.Grid == Shape::Layout::OneBlock));
    assert((K.Group == Level::Thread) == (Each.Launch.Threads == 1));
    assert(K.Group != Level::Thread || K.Executions.empty());
    for (const Mapping &M : K.Constructs)
      assertMapping(M, K);
  }
}
#endif

void assertInvariants([[maybe_unused]] const Program &P) {
#ifndef NDEBUG
  for (const Launcher &Each : P.Launchers) {
    assert(Each.Verdict.IsKernel == !Each.Function.empty());
    for (const Region &R : Each.Instances) {
      assert(!R.Refused || R.Steps.empty());
      assert(R.Refused || R.Key || Each.Instances.size() == 1);
      assertSteps(R.Steps);
    }
  }
#endif
}

} // namespace depragma::gpu
