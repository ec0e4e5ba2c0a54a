//===- Flatten.cpp - Marks, inlining, and local scalars -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Inlining folds `x * 1.0` and `p[0]`, and promotion would take small arrays
// too. So operations and subscripts are first marked by opaque calls.
//
//===----------------------------------------------------------------------===//

#include "Count.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace depragma::count {

/// In instructions. Counts hardly depend on these, since what is not inlined
/// is told about its arguments when it runs.
static constexpr unsigned SmallFunction = 120, HugeFunction = 20000;

const CallInst *asMark(const Value *V, StringRef Mark) {
  const auto *Call = dyn_cast<CallInst>(V);
  return Call && Call->getCalledOperand()->getName() == Mark ? Call : nullptr;
}

static bool isRuntimeHeader(StringRef File) {
  return File.contains("depragma/rt/");
}

bool isBookkeeping(const Instruction &I) {
  const DILocation *Where = I.getDebugLoc();
  return Where && isRuntimeHeader(Where->getFilename()) &&
         !Where->getFilename().rsplit('/').second.contains("atomic");
}

bool isRuntimeFunction(StringRef Name) {
  return any_of(
      ArrayRef<StringRef>{"dp_", "omp_", "acc_", "depragma", "__cxa_"},
      [&](StringRef Prefix) { return Name.starts_with(Prefix); });
}

/// In each lane of its result.
static unsigned operationsOf(const Instruction &I) {
  if (const auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return is_contained({AtomicRMWInst::FAdd, AtomicRMWInst::FSub},
                        Update->getOperation());
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (!Call)
    return is_contained({Instruction::FAdd, Instruction::FSub,
                         Instruction::FMul, Instruction::FDiv},
                        I.getOpcode());
  return is_contained({Intrinsic::fma, Intrinsic::fmuladd},
                      Call->getIntrinsicID())
             ? 2
             : 0;
}

static FunctionCallee declareMark(Module &M, StringRef Mark, Type *Result,
                                  ArrayRef<Type *> Parameters) {
  FunctionCallee Declared =
      M.getOrInsertFunction(Mark, FunctionType::get(Result, Parameters, false));
  cast<Function>(Declared.getCallee())->setDoesNotThrow();
  return Declared;
}

static void markOperations(BasicBlock &Block) {
  uint64_t Double = 0, Single = 0;
  for (Instruction &I : Block) {
    if (const unsigned Each = operationsOf(I); Each && !isBookkeeping(I)) {
      const auto *Vector = dyn_cast<FixedVectorType>(I.getType());
      (I.getType()->getScalarSizeInBits() > 32 ? Double : Single) +=
          uint64_t{Each} * (Vector ? Vector->getNumElements() : 1);
    }
    // A call may not return.
    const bool MayLeave =
        I.isTerminator() || (isa<CallBase>(I) && !isa<IntrinsicInst>(I));
    if (!MayLeave || Double + Single == 0)
      continue;
    IRBuilder<> B(&I);
    B.CreateCall(declareMark(*Block.getModule(), OperationsMark, B.getVoidTy(),
                             {B.getInt64Ty(), B.getInt64Ty()}),
                 {B.getInt64(Double), B.getInt64(Single)});
    Double = Single = 0;
  }
}

/// Whether it picks an array's element, and not just a member or a base class.
static bool isSubscript(const GetElementPtrInst &Step) {
  // Clang reaches a base class by a constant number of bytes.
  if (Step.getNumIndices() == 1)
    return Step.getName().starts_with("arrayidx") ||
           Step.getName().starts_with("incdec") ||
           !Step.getSourceElementType()->isIntegerTy(8) ||
           !Step.hasAllConstantIndices();
  for (auto It = std::next(gep_type_begin(Step)); It != gep_type_end(Step);
       ++It)
    if (!It.isStruct())
      return true;
  return !isa<Constant>(Step.getOperand(1));
}

static bool isOwnTable(const GetElementPtrInst &Step) {
  const Value *Object = Step.stripInBoundsConstantOffsets();
  return isa<AllocaInst>(Object) && Object->getName().starts_with("dp_");
}

static void markElement(GetElementPtrInst &Step) {
  if (!Step.getType()->isPointerTy() || !isSubscript(Step) ||
      isOwnTable(Step) || Step.getAddressSpace() != 0 ||
      Step.getName().starts_with("vfn"))
    return;
  IRBuilder<> B(Step.getNextNode());
  CallInst *Mark = B.CreateCall(
      declareMark(*Step.getModule(), ElementMark, B.getPtrTy(), B.getPtrTy()),
      &Step);
  Step.replaceUsesWithIf(Mark, [&](Use &U) { return U.getUser() != Mark; });
}

static void markCapture(LoadInst &Load) {
  const auto *Field = dyn_cast<GEPOperator>(Load.getPointerOperand());
  const auto *Record =
      Field ? dyn_cast<StructType>(Field->getSourceElementType()) : nullptr;
  if (Record && Record->hasName() &&
      Record->getName().starts_with("class.anon"))
    Load.setMetadata(CaptureMark, MDNode::get(Load.getContext(), {}));
}

static void markCall(CallBase &Call) {
  if (isa<IntrinsicInst>(Call))
    return;
  // What the user has declared `const` or `pure` now changes counters.
  Call.removeFnAttr(Attribute::Memory);
  Function *Callee = Call.getCalledFunction();
  if (!Callee)
    return;
  Callee->removeFnAttr(Attribute::Memory);
  if (Callee->getName().starts_with("dp_") || isBookkeeping(Call))
    for (Value *Argument : Call.args())
      if (auto *Body = dyn_cast<Function>(Argument))
        Body->addFnAttr(BodyMark);
}

static void mark(Function &F) {
  F.removeFnAttr(Attribute::Memory);
  for (BasicBlock &Block : F)
    markOperations(Block);
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (auto *Step = dyn_cast<GetElementPtrInst>(&I))
      markElement(*Step);
    else if (auto *Load = dyn_cast<LoadInst>(&I))
      markCapture(*Load);
    else if (auto *Call = dyn_cast<CallBase>(&I))
      markCall(*Call);
  }
}

namespace {

/// Works from the callees up.
class Inliner {
public:
  explicit Inliner(FunctionAnalysisManager &Analyses) : Analyses(Analyses) {}

  void run(Function &F) {
    if (F.isDeclaration() || !Sizes.try_emplace(&F).second)
      return;
    SmallVector<CallBase *> Calls;
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->getCalledFunction())
        Calls.push_back(Call);
    unsigned Size = F.getInstructionCount();
    for (CallBase *Call : Calls) {
      Function &Callee = *Call->getCalledFunction();
      run(Callee);
      const std::optional<unsigned> Added = Sizes.lookup(&Callee);
      if (InlineFunctionInfo Info;
          Added && isWanted(*Call, *Added, Size) &&
          InlineFunction(*Call, Info, true).isSuccess())
        Size += *Added;
    }
    Analyses.invalidate(F, PreservedAnalyses::none());
    Analyses.invalidate(F, SROAPass(SROAOptions::ModifyCFG).run(F, Analyses));
    for (BasicBlock &Block : make_early_inc_range(F))
      MergeBlockIntoPredecessor(&Block);
    Analyses.invalidate(F, PreservedAnalyses::none());
    if (!F.isInterposable() && !F.hasFnAttribute(BodyMark) &&
        isInlineViable(F).isSuccess())
      Sizes[&F] = F.getInstructionCount();
  }

private:
  static bool isWanted(const CallBase &Call, unsigned Added, unsigned Size) {
    const Function &Callee = *Call.getCalledFunction();
    if (Callee.hasFnAttribute(Attribute::AlwaysInline))
      return true;
    if (Callee.getFnAttribute("target-features") !=
        Call.getCaller()->getFnAttribute("target-features"))
      return false;
    // The runtime's headers call a region's lambda, whose data must show.
    return isBookkeeping(Call) ||
           (Added <= SmallFunction && Size < HugeFunction);
  }

  FunctionAnalysisManager &Analyses;
  /// Nothing for a function that is under way, or that cannot be inlined.
  DenseMap<Function *, std::optional<unsigned>> Sizes;
};

} // namespace

void flatten(Module &M, FunctionAnalysisManager &Analyses) {
  for (Function &F : M) {
    // A C99 `inline` function may have no external definition, if the real
    // compiler has inlined every call. With its counters it is too big for
    // that.
    if (F.hasAvailableExternallyLinkage())
      F.setLinkage(GlobalValue::InternalLinkage);
    if (!F.isDeclaration())
      mark(F);
  }
  Inliner All(Analyses);
  for (Function &F : M)
    All.run(F);
}

} // namespace depragma::count
