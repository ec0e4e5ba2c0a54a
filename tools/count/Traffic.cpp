//===- Traffic.cpp - Which accesses are traffic ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An access is traffic unless it is to a variable, or to a member of one. What
// a shared or global pointer leads to with no subscript, such as `this->n` or a
// vector's own pointer, is the same object all through a region, and is taken
// for a variable too.
//
//===----------------------------------------------------------------------===//

#include "Count.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace depragma::count {

/// Steps back over members and casts, and over subscripts too if asked.
static Value *objectOf(Value *Address, bool ThroughElements = false) {
  for (;;) {
    auto *Step = dyn_cast<Operator>(Address);
    auto *Call = dyn_cast<IntrinsicInst>(Address);
    const bool Passes =
        (Step &&
         is_contained<unsigned>({Instruction::GetElementPtr,
                                 Instruction::IntToPtr, Instruction::PtrToInt},
                                Step->getOpcode())) ||
        (Call && Call->getIntrinsicID() == Intrinsic::threadlocal_address) ||
        (ThroughElements && asMark(Address, ElementMark));
    if (!Passes)
      return Address;
    Address = cast<User>(Address)->getOperand(0);
  }
}

/// A constant subscript of a global is folded, so only its offset shows it.
static bool isInArray(const GlobalVariable &Global, const Value *Address) {
  const DataLayout &Layout = Global.getDataLayout();
  APInt Offset(Layout.getIndexTypeSizeInBits(Address->getType()), 0);
  Address->stripAndAccumulateConstantOffsets(Layout, Offset, true);
  uint64_t Rest = Offset.getZExtValue();
  Type *Part = Global.getValueType();
  while (auto *Record = dyn_cast<StructType>(Part)) {
    if (!Record->isSized() || Rest >= Layout.getTypeAllocSize(Record))
      return false;
    const StructLayout &Fields = *Layout.getStructLayout(Record);
    const unsigned Index = Fields.getElementContainingOffset(Rest);
    Rest -= Fields.getElementOffset(Index);
    Part = Record->getElementType(Index);
  }
  return Part->isArrayTy();
}

/// Whether loads alone lead to `Address`, from a region's data or a global.
static bool isReachedFromOutside(Value *Address) {
  Value *Object = objectOf(Address);
  if (auto *Load = dyn_cast<LoadInst>(Object))
    return isReachedFromOutside(Load->getPointerOperand());
  if (auto *Global = dyn_cast<GlobalVariable>(Object))
    return !Address->getType()->isPointerTy() || !isInArray(*Global, Address);
  auto *Parameter = dyn_cast<Argument>(Object);
  return Parameter && Parameter->getParent()->hasFnAttribute(BodyMark);
}

Value *Traffic::at(Value *Address) {
  Value *Object = objectOf(Address);
  // Only in a global does the answer depend on the member.
  Value *Key = isa<GlobalVariable>(Object) ? Address : Object;
  if (Value *Answer = Known.lookup(Key))
    return Answer;
  Value *Answer = decide(Object, Address);
  return Known[Key] = Answer;
}

Value *Traffic::decide(Value *Object, Value *Address) {
  IRBuilder<> B(Variables->getNextNode());
  if (isa<AllocaInst, ConstantData, Function>(Object) ||
      isReachedFromOutside(Address))
    return B.getFalse();
  if (auto *Load = dyn_cast<LoadInst>(Object)) {
    if (Load->hasMetadata(CaptureMark) || Load->getName().starts_with("vtable"))
      return B.getFalse();
    // A reference in a variable, as in an expression template, names another.
    return Load->hasMetadata(LLVMContext::MD_nonnull)
               ? at(Load->getPointerOperand())
               : B.getTrue();
  }
  if (auto *Parameter = dyn_cast<Argument>(Object)) {
    if (Parameter->hasByValAttr() || Parameter->getArgNo() >= 64)
      return B.getInt1(!Parameter->hasByValAttr());
    return B.CreateIsNull(
        B.CreateAnd(Variables, uint64_t{1} << Parameter->getArgNo()));
  }
  if (auto *Phi = dyn_cast<PHINode>(Object))
    return merge(*Phi);
  if (auto *Choice = dyn_cast<SelectInst>(Object)) {
    Value *First = at(Choice->getTrueValue());
    Value *Second = at(Choice->getFalseValue());
    B.SetInsertPoint(Choice);
    return First == Second
               ? First
               : B.CreateSelect(Choice->getCondition(), First, Second);
  }
  // The runtime finds a variable's private copy, or its copy on a device.
  auto *Call = dyn_cast<CallBase>(Object);
  return B.getInt1(!Call ||
                   !Call->getCalledOperand()->getName().starts_with("dp_"));
}

Value *Traffic::merge(PHINode &Phi) {
  Value *Yes = ConstantInt::getTrue(Phi.getContext());
  // A pointer that changes from one iteration to the next walks through data.
  if (Loops.isLoopHeader(Phi.getParent()))
    return Yes;
  // So does one in a cycle of `goto`s, which comes back here.
  Known[&Phi] = Yes;
  SmallVector<Value *> Answers;
  for (Value *Incoming : Phi.incoming_values())
    Answers.push_back(at(Incoming));
  if (all_equal(Answers))
    return Answers.empty() ? Yes : Answers.front();
  PHINode *Merged = IRBuilder<>(&Phi).CreatePHI(Yes->getType(), Answers.size());
  for (auto [Answer, From] : zip_equal(Answers, Phi.blocks()))
    Merged->addIncoming(Answer, From);
  return Merged;
}

bool isInSmallLocal(Value *Address, const DataLayout &Layout) {
  static constexpr uint64_t SmallBytes = 8192;
  auto *Local = dyn_cast<AllocaInst>(objectOf(Address, true));
  const std::optional<TypeSize> Size =
      Local ? Local->getAllocationSize(Layout) : std::nullopt;
  return Size && Size->getKnownMinValue() <= SmallBytes;
}

} // namespace depragma::count
