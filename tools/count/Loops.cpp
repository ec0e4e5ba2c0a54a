//===- Loops.cpp - The facts about loops that advice rests on -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// LLVM's scalar evolution gives up on a bound or a base that is loaded inside
// the loop, as each is before optimisation. Advice needs no proof, so here a
// variable in memory is taken to keep its value.
//
//===----------------------------------------------------------------------===//

#include "Count.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace depragma::count {

std::string placeOf(const DebugLoc &Where) {
  if (!Where || Where.getLine() == 0)
    return "";
  return (Where->getFilename() + ":" + Twine(Where.getLine())).str();
}

namespace {

/// How a value changes from one iteration to the next.
struct Motion {
  /// In a sum, the later of two prevails.
  enum Kind { ByConstant, ByVariable, Unknown, ByData } Is = ByConstant;
  double Step = 0;

  bool isStill() const { return Is == ByConstant && Step == 0; }
  Motion operator+(Motion Other) const {
    return {std::max(Is, Other.Is), Step + Other.Step};
  }
  Motion operator*(double Factor) const { return {Is, Step * Factor}; }
};

class MotionFinder {
public:
  MotionFinder(const Loop &L, Traffic &Accesses) : L(L), Accesses(Accesses) {}

  Motion of(Value *V) {
    auto *I = dyn_cast<Instruction>(V);
    if (!I || !L.contains(I))
      return {};
    if (auto [Found, IsNew] = Known.try_emplace(I, Motion{Motion::Unknown});
        !IsNew)
      return Found->second;
    const Motion Result = compute(*I);
    return Known[I] = Result;
  }

private:
  Motion compute(Instruction &I) {
    if (isa<CastInst>(I) || asMark(&I, ElementMark))
      return of(I.getOperand(0));
    if (auto *Load = dyn_cast<LoadInst>(&I))
      return ofLoad(Load->getPointerOperand());
    if (auto *Step = dyn_cast<GetElementPtrInst>(&I))
      return ofAddress(*Step);
    if (auto *Phi = dyn_cast<PHINode>(&I);
        Phi && Phi->getParent() == L.getHeader() && L.getLoopLatch())
      return ofCounter(*Phi, Phi->getIncomingValueForBlock(L.getLoopLatch()));
    if (I.getOpcode() == Instruction::Add)
      return of(I.getOperand(0)) + of(I.getOperand(1));
    if (I.getOpcode() == Instruction::Sub)
      return of(I.getOperand(0)) + of(I.getOperand(1)) * -1;
    if (I.getOpcode() == Instruction::Mul)
      return ofProduct(I.getOperand(0), I.getOperand(1));
    Motion Any = isa<PHINode>(I) ? Motion{Motion::Unknown} : Motion{};
    for (Value *Operand : I.operands())
      if (const Motion Each = of(Operand); !Each.isStill())
        Any = Any + Each + Motion{Motion::Unknown};
    return Any;
  }

  Motion ofLoad(Value *Address) {
    if (of(Address).isStill())
      return {};
    // A small local table is not the user's data, nor far from the core.
    const DataLayout &Layout = L.getHeader()->getDataLayout();
    auto *IsTraffic = dyn_cast<Constant>(Accesses.at(Address));
    return {(IsTraffic && IsTraffic->isZeroValue()) ||
                    isInSmallLocal(Address, Layout)
                ? Motion::Unknown
                : Motion::ByData};
  }

  Motion ofAddress(GetElementPtrInst &Step) {
    Motion Sum = of(Step.getPointerOperand());
    for (auto It = gep_type_begin(Step); It != gep_type_end(Step); ++It)
      if (!It.isStruct())
        Sum = Sum + of(It.getOperand()) *
                        It.getSequentialElementStride(Step.getDataLayout())
                            .getKnownMinValue();
    return Sum;
  }

  Motion ofProduct(Value *Left, Value *Right) {
    if (of(Left).isStill())
      std::swap(Left, Right);
    const Motion Moving = of(Left);
    if (auto *Factor = dyn_cast<ConstantInt>(Right))
      return Moving * Factor->getValue().signedRoundToDouble();
    if (Moving.isStill())
      return Moving;
    return Moving + of(Right) +
           Motion{of(Right).isStill() ? Motion::ByVariable : Motion::Unknown};
  }

  /// `Next` is the value of `Counter` in the following iteration.
  Motion ofCounter(PHINode &Counter, Value *Next) {
    if (const CallInst *Mark = asMark(Next, ElementMark))
      Next = Mark->getOperand(0);
    if (isa<LoadInst>(Next))
      return {Motion::ByData};
    auto *Update = dyn_cast<Instruction>(Next);
    if (!Update || Update->getNumOperands() != 2 ||
        Update->getOperand(0) != &Counter)
      return {Motion::Unknown};
    double Scale = Update->getOpcode() == Instruction::Sub ? -1 : 1;
    if (auto *Step = dyn_cast<GetElementPtrInst>(Update))
      Scale = Step->getDataLayout()
                  .getTypeAllocSize(Step->getSourceElementType())
                  .getKnownMinValue();
    else if (Scale > 0 && Update->getOpcode() != Instruction::Add)
      return {Motion::Unknown};
    // A step that is known only at run time is mostly the runtime's, and 1.
    auto *Amount = dyn_cast<ConstantInt>(Update->getOperand(1));
    return Amount ? Motion{Motion::ByConstant,
                           Scale * Amount->getValue().signedRoundToDouble()}
                  : Motion{Motion::Unknown};
  }

  const Loop &L;
  Traffic &Accesses;
  DenseMap<Instruction *, Motion> Known;
};

} // namespace

StringRef patternOf(Value *Address, const Loop &L, Traffic &Accesses) {
  static constexpr double LineBytes = 64;
  const Motion Found = MotionFinder(L, Accesses).of(Address);
  if (Found.Is == Motion::ByData)
    return "indirect";
  const bool IsStrided =
      Found.Is == Motion::ByVariable ||
      (Found.Is == Motion::ByConstant && std::abs(Found.Step) >= LineBytes);
  // In an outer loop the accesses of the inner ones fill the gaps.
  return IsStrided && L.isInnermost() ? "strided" : "";
}

Remarks::Remarks(StringRef Path) {
  const auto Buffer = MemoryBuffer::getFile(Path);
  if (!Buffer)
    return;
  IsKnown = true;
  for (const StringRef Line : split((*Buffer)->getBuffer(), '\n')) {
    const auto [File, Rest] = Line.split('\t');
    const auto [Number, Reason] = Rest.split('\t');
    if (unsigned Value = 0; to_integer(Number, Value, 10))
      All.push_back({sys::path::filename(File).str(), Value, Reason.str()});
  }
}

std::optional<StringRef> Remarks::whyScalar(const Loop &L) const {
  const Loop::LocRange Range = L.getLocRange();
  if (!IsKnown || !Range.getStart())
    return "";
  if (All.empty())
    return "the compiler did not try, as it would under -O3";
  const StringRef File = sys::path::filename(Range.getStart()->getFilename());
  const unsigned First = Range.getStart().getLine();
  const unsigned Last = Range.getEnd() ? Range.getEnd().getLine() : First;
  std::optional<StringRef> Reason;
  for (const Remark &Each : All) {
    if (Each.File != File || Each.Line < std::min(First, Last) ||
        Each.Line > std::max(First, Last))
      continue;
    if (Each.Reason.empty())
      return "";
    if (!Reason)
      Reason = Each.Reason;
  }
  return Reason;
}

} // namespace depragma::count
