//===- Instrument.cpp - Counters, and probes of the cache model -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   a[i] = b[i] + s * c[i];   -->   counters[7]++;   {"fp64": 2, "bytes": 24}
//                                   if (sampled(&b[i])) dp_count_line(&b[i]);
//
// A run of instructions with no call in it has one counter, whose meaning goes
// to the runtime as text.
//
//===----------------------------------------------------------------------===//

#include "Count.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/JSON.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace depragma::count {
namespace {

/// The words of `dp_counting`.
enum class State { Counters, Spread, Limit, Callee, Unseen, Variables, End };

/// What a module's functions have in common.
class Tables {
public:
  explicit Tables(Module &M);

  /// Gives the new counter's index.
  uint64_t addCounter(json::Object Meaning) {
    raw_string_ostream(Meanings) << json::Value(std::move(Meaning)) << '\n';
    return CounterCount++;
  }
  /// Tells the runtime of the counters, before any other constructor runs.
  void registerCounters();

  Module &M;
  GlobalVariable *ThreadState, *FirstCounter;
  /// Says that counters are no object of the user's.
  MDNode *CounterTag;
  /// By whether the access writes.
  std::array<Function *, 2> Probes;

private:
  Function *defineProbe(bool Writes);

  std::string Meanings;
  uint64_t CounterCount = 0;
};

class FunctionCounter {
public:
  FunctionCounter(Function &F, Tables &Shared, const Remarks &Vectorised)
      : F(F), Shared(Shared), Vectorised(Vectorised), Loops(DominatorTree(F)),
        B(F.getContext()), Accesses(Loops, enter()) {}

  void run();

private:
  struct Probe {
    Instruction *Before;
    bool Writes;
  };

  Value *word(State Which) {
    return B.CreateConstGEP1_64(B.getInt64Ty(), ThreadState,
                                static_cast<uint64_t>(Which));
  }
  void add(Value *Counter, Value *Amount);
  Value *count(json::Object Meaning, Value *Amount);
  Instruction *enter();
  void visit(Instruction &I);
  void visitCall(CallBase &Call);
  void visitIntrinsic(IntrinsicInst &Call);
  void access(Instruction &I, Value *Address, Type *Of, bool Writes);
  void accessRange(Instruction &I, Value *Address, Value *Length, bool Writes);
  void flush(Instruction &Before);
  void insertProbe(Value *Address, Probe Where);

  Function &F;
  Tables &Shared;
  const Remarks &Vectorised;
  LoopInfo Loops;
  IRBuilder<> B;
  Value *ThreadState = nullptr, *Counters = nullptr, *Spread = nullptr;
  Traffic Accesses;

  /// Since the last counter: meanings, by the condition under which they hold.
  MapVector<Value *, json::Object> Pending;
  MapVector<Value *, Probe> PendingProbes;
  std::vector<std::pair<Value *, Probe>> Probes;
};

} // namespace

static void addTo(json::Object &Meaning, StringRef Key, int64_t Amount) {
  const int64_t Sum = Meaning.getInteger(Key).value_or(0) + Amount;
  Meaning[Key.str()] = Sum;
}

Tables::Tables(Module &M) : M(M) {
  Type *Word = Type::getInt64Ty(M.getContext());
  ThreadState = new GlobalVariable(
      M, ArrayType::get(Word, static_cast<uint64_t>(State::End)), false,
      GlobalValue::ExternalLinkage, nullptr, "dp_counting", nullptr,
      GlobalValue::InitialExecTLSModel);
  FirstCounter =
      new GlobalVariable(M, Word, false, GlobalValue::InternalLinkage,
                         ConstantInt::get(Word, 0), "dp_first_counter");
  const bool IsCXX = any_of(M.debug_compile_units(), [](DICompileUnit *Unit) {
    return dwarf::isCPlusPlus(static_cast<dwarf::SourceLanguage>(
        Unit->getSourceLanguage().getUnversionedName()));
  });
  MDBuilder Tags(M.getContext());
  MDNode *Own = Tags.createTBAAScalarTypeNode(
      "depragma counter",
      Tags.createTBAARoot(IsCXX ? "Simple C++ TBAA" : "Simple C/C++ TBAA"));
  CounterTag = Tags.createTBAAStructTagNode(Own, Own, 0);
  Probes = {defineProbe(false), defineProbe(true)};
}

/// A wrapper that saves the caller's registers, since it is seldom called.
Function *Tables::defineProbe(bool Writes) {
  IRBuilder<> B(M.getContext());
  Function *Probe =
      Function::Create(FunctionType::get(B.getVoidTy(), B.getInt64Ty(), false),
                       GlobalValue::InternalLinkage, "dp_probe", M);
  Probe->setCallingConv(CallingConv::PreserveMost);
  Probe->setOnlyAccessesInaccessibleMemory();
  for (const auto Each : {Attribute::NoInline, Attribute::NoUnwind,
                          Attribute::WillReturn, Attribute::Cold})
    Probe->addFnAttr(Each);
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Probe));
  B.CreateCall(M.getOrInsertFunction("dp_count_line", B.getVoidTy(),
                                     B.getInt64Ty(), B.getInt32Ty()),
               {Probe->getArg(0), B.getInt32(Writes)});
  B.CreateRetVoid();
  return Probe;
}

void Tables::registerCounters() {
  IRBuilder<> B(M.getContext());
  Function *Start =
      Function::Create(FunctionType::get(B.getVoidTy(), false),
                       GlobalValue::InternalLinkage, "dp_register_counters", M);
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Start));
  const FunctionCallee Register = M.getOrInsertFunction(
      "dp_count_module", B.getInt64Ty(), B.getPtrTy(), B.getInt64Ty());
  B.CreateStore(B.CreateCall(Register, {B.CreateGlobalString(Meanings),
                                        B.getInt64(CounterCount)}),
                FirstCounter);
  B.CreateRetVoid();
  appendToGlobalCtors(M, Start, /*Priority=*/1);
}

void FunctionCounter::add(Value *Counter, Value *Amount) {
  LoadInst *Old = B.CreateLoad(B.getInt64Ty(), Counter);
  StoreInst *New = B.CreateStore(
      B.CreateAdd(Old, B.CreateZExt(Amount, B.getInt64Ty())), Counter);
  Old->setMetadata(LLVMContext::MD_tbaa, Shared.CounterTag);
  New->setMetadata(LLVMContext::MD_tbaa, Shared.CounterTag);
}

/// Whether the source itself computes with vectors here, as by intrinsics.
static bool hasVectorArithmetic(const BasicBlock &Block) {
  return any_of(Block, [](const Instruction &I) {
    return isa<BinaryOperator, IntrinsicInst>(I) && I.getType()->isVectorTy() &&
           I.getType()->isFPOrFPVectorTy();
  });
}

Value *FunctionCounter::count(json::Object Meaning, Value *Amount) {
  const Loop *L = Loops.getLoopFor(B.GetInsertBlock());
  while (L && L->getParentLoop() && !Vectorised.whyScalar(*L))
    L = L->getParentLoop();
  if (const std::string Place = L ? placeOf(L->getStartLoc()) : "";
      !Place.empty()) {
    Meaning["loop"] = json::fixUTF8(Place);
    if (const StringRef Reason = Vectorised.whyScalar(*L).value_or("");
        !Reason.empty() && (Meaning.get("fp64") || Meaning.get("fp32")) &&
        !hasVectorArithmetic(*B.GetInsertBlock()))
      Meaning["scalar"] = json::fixUTF8(Reason);
  }
  Value *Counter = B.CreateConstGEP1_64(B.getInt64Ty(), Counters,
                                        Shared.addCounter(std::move(Meaning)));
  add(Counter, Amount);
  return Counter;
}

/// Writes the function's first instructions, in a block of their own. Gives the
/// bits for the arguments that point to variables.
Instruction *FunctionCounter::enter() {
  BasicBlock &Entry = F.getEntryBlock();
  SmallVector<AllocaInst *> Locals;
  for (Instruction &I : Entry)
    if (auto *Local = dyn_cast<AllocaInst>(&I);
        Local && Local->isStaticAlloca())
      Locals.push_back(Local);
  Entry.splitBasicBlock(Entry.begin());
  for (AllocaInst *Local : Locals)
    Local->moveBefore(Entry.getTerminator()->getIterator());

  B.SetInsertPoint(Entry.getTerminator());
  ThreadState = B.CreateThreadLocalAddress(Shared.ThreadState);
  Counters = B.CreateGEP(B.getInt64Ty(),
                         B.CreateLoad(B.getPtrTy(), word(State::Counters)),
                         B.CreateLoad(B.getInt64Ty(), Shared.FirstCounter));
  Spread = B.CreateLoad(B.getInt64Ty(), word(State::Spread));
  Value *IsCalled =
      B.CreateICmpEQ(B.CreateLoad(B.getPtrTy(), word(State::Callee)), &F);
  B.CreateStore(Constant::getNullValue(B.getPtrTy()), word(State::Callee));
  add(B.CreateLoad(B.getPtrTy(), word(State::Unseen)),
      B.CreateSExt(IsCalled, B.getInt64Ty()));
  return cast<Instruction>(B.CreateSelect(
      IsCalled, B.CreateLoad(B.getInt64Ty(), word(State::Variables)),
      B.getInt64(0)));
}

void FunctionCounter::access(Instruction &I, Value *Address, Type *Of,
                             bool Writes) {
  Value *IsTraffic = Accesses.at(Address);
  if (IsTraffic == B.getFalse() || Address->getType() != B.getPtrTy())
    return;
  const DataLayout &Layout = F.getDataLayout();
  const auto Bytes =
      static_cast<int64_t>(Layout.getTypeAllocSize(Of).getKnownMinValue());
  json::Object &Meaning = Pending[IsTraffic];
  addTo(Meaning, "bytes", Bytes);
  if (isInSmallLocal(Address, Layout))
    return;
  PendingProbes.try_emplace(Address, Probe{&I, Writes}).first->second.Writes |=
      Writes;
  const Loop *L = Loops.getLoopFor(I.getParent());
  const StringRef Pattern = L ? patternOf(Address, *L, Accesses) : "";
  if (Pattern.empty())
    return;
  // What is inlined, as `operator[]` is, goes by the line in the loop.
  const DILocation *Where = I.getDebugLoc();
  const DILocation *Start = L->getStartLoc();
  while (Where && Start && Where->getInlinedAt() &&
         Where->getFile() != Start->getFile())
    Where = Where->getInlinedAt();
  addTo(
      *Meaning.try_emplace(Pattern, json::Object()).first->second.getAsObject(),
      json::fixUTF8(placeOf(Where)), Bytes);
}

void FunctionCounter::accessRange(Instruction &I, Value *Address, Value *Length,
                                  bool Writes) {
  // More than this is an array, wherever it is.
  static constexpr uint64_t LargestVariable = 64;
  if (auto *Known = dyn_cast<ConstantInt>(Length);
      Known && Known->getZExtValue() <= LargestVariable)
    return access(I, Address,
                  ArrayType::get(B.getInt8Ty(), Known->getZExtValue()), Writes);
  B.SetInsertPoint(&I);
  count(json::Object{{"bytes", 1}}, Length);
  B.CreateCall(
      Shared.M.getOrInsertFunction("dp_count_range", B.getVoidTy(),
                                   Address->getType(), B.getInt64Ty(),
                                   B.getInt32Ty()),
      {Address, B.CreateZExt(Length, B.getInt64Ty()), B.getInt32(Writes)});
}

void FunctionCounter::visitIntrinsic(IntrinsicInst &Call) {
  if (auto *Copy = dyn_cast<MemTransferInst>(&Call))
    accessRange(Call, Copy->getRawSource(), Copy->getLength(), false);
  if (auto *Fill = dyn_cast<MemIntrinsic>(&Call))
    return accessRange(Call, Fill->getRawDest(), Fill->getLength(), true);
  // These compare, round or move bits, or have been counted.
  static constexpr StringRef NoArithmetic[] = {
      "fma",    "fmuladd",   "fabs",        "copysign",   "minnum",
      "maxnum", "minimum",   "maximum",     "minimumnum", "maximumnum",
      "floor",  "ceil",      "trunc",       "rint",       "nearbyint",
      "round",  "roundeven", "canonicalize"};
  const StringRef Name = Intrinsic::getBaseName(Call.getIntrinsicID())
                             .drop_front(StringRef("llvm.").size());
  const bool Matters = Call.getType()->isFPOrFPVectorTy() ||
                       Name.starts_with("masked.") ||
                       Name.starts_with("sincos");
  if (!Matters || is_contained(NoArithmetic, Name))
    return;
  B.SetInsertPoint(&Call);
  count(json::Object{{"call", Name.str()}}, B.getTrue());
}

static bool isComment(StringRef Assembly) {
  Assembly = Assembly.trim();
  return Assembly.empty() ||
         (Assembly.starts_with("#") && !Assembly.contains('\n'));
}

void FunctionCounter::visitCall(CallBase &Call) {
  for (unsigned I = 0; I < Call.arg_size(); ++I)
    if (Call.isByValArgument(I) && !isBookkeeping(Call))
      access(Call, Call.getArgOperand(I), Call.getParamByValType(I), false);
  flush(Call);
  Value *Callee = Call.getCalledOperand();
  const auto *Assembly = dyn_cast<InlineAsm>(Callee);
  const StringRef Name = Assembly                   ? "inline assembly"
                         : isa<GlobalValue>(Callee) ? Callee->getName()
                                                    : "a function pointer";
  if (isRuntimeFunction(Name) ||
      (Assembly && isComment(Assembly->getAsmString())))
    return;
  Value *Variables = B.getInt64(0);
  for (unsigned I = 0; I < std::min(Call.arg_size(), 64U); ++I)
    if (Value *Argument = Call.getArgOperand(I);
        Argument->getType()->isPointerTy())
      Variables = B.CreateOr(
          Variables, B.CreateSelect(Accesses.at(Argument), B.getInt64(0),
                                    B.getInt64(uint64_t{1} << I)));
  json::Object Meaning;
  if (!isBookkeeping(Call))
    Meaning["call"] = json::fixUTF8(Name.ltrim('\1'));
  Value *Counter = count(std::move(Meaning), B.getTrue());
  if (Assembly)
    return;
  B.CreateStore(Callee, word(State::Callee));
  B.CreateStore(Counter, word(State::Unseen));
  B.CreateStore(Variables, word(State::Variables));
}

void FunctionCounter::visit(Instruction &I) {
  if (const CallInst *Mark = asMark(&I, OperationsMark)) {
    for (const auto [Key, Number] :
         zip_equal(std::array{"fp64", "fp32"}, Mark->args()))
      addTo(Pending[B.getTrue()], Key,
            cast<ConstantInt>(Number)->getSExtValue());
  } else if (auto *Call = dyn_cast<CallBase>(&I);
             Call && !isa<IntrinsicInst>(I) && !asMark(&I, ElementMark)) {
    visitCall(*Call);
  } else if (I.isTerminator()) {
    flush(I);
  } else if (isBookkeeping(I) || I.hasMetadata(CaptureMark)) {
    return;
  } else if (auto *Intrinsic = dyn_cast<IntrinsicInst>(&I)) {
    visitIntrinsic(*Intrinsic);
  } else if (isa<LoadInst, StoreInst>(I)) {
    access(I, getLoadStorePointerOperand(&I), getLoadStoreType(&I),
           isa<StoreInst>(I));
  } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I)) {
    for (const bool Writes : {false, true})
      access(I, I.getOperand(0), I.getOperand(1)->getType(), Writes);
  } else if (I.getOpcode() == Instruction::FRem) {
    B.SetInsertPoint(&I);
    count(json::Object{{"call", "fmod"}}, B.getTrue());
  }
}

void FunctionCounter::flush(Instruction &Before) {
  B.SetInsertPoint(&Before);
  for (auto &[Condition, Meaning] : Pending)
    count(std::move(Meaning), Condition);
  Pending.clear();
  append_range(Probes, PendingProbes.takeVector());
}

void FunctionCounter::insertProbe(Value *Address, Probe Where) {
  static constexpr unsigned LineBits = 6;
  B.SetInsertPoint(Where.Before);
  Value *Number = B.CreatePtrToInt(Address, B.getInt64Ty());
  // Volatile, since a probe lowers it.
  Value *Limit = B.CreateLoad(B.getInt64Ty(), word(State::Limit), true);
  Value *IsSampled = B.CreateICmpULT(
      B.CreateMul(B.CreateLShr(Number, LineBits), Spread), Limit);
  B.SetInsertPoint(SplitBlockAndInsertIfThen(
      IsSampled, Where.Before, false,
      MDBuilder(F.getContext()).createUnlikelyBranchWeights()));
  B.CreateCall(Shared.Probes[Where.Writes], Number)
      ->setCallingConv(CallingConv::PreserveMost);
}

void FunctionCounter::run() {
  std::vector<Instruction *> Originals;
  for (BasicBlock &Block : drop_begin(F))
    append_range(Originals, make_pointer_range(Block));
  for (Instruction *I : Originals)
    visit(*I);
  for (const auto &[Address, Where] : Probes)
    insertProbe(Address, Where);
}

static void removeMarks(Module &M, StringRef Mark) {
  Function *Declared = M.getFunction(Mark);
  if (!Declared)
    return;
  for (User *Each : make_early_inc_range(Declared->users())) {
    auto *Call = cast<CallInst>(Each);
    if (!Call->use_empty())
      Call->replaceAllUsesWith(Call->getArgOperand(0));
    Call->eraseFromParent();
  }
  Declared->eraseFromParent();
}

void instrument(Module &M, const Remarks &Vectorised) {
  std::vector<Function *> Defined;
  for (Function &F : M)
    if (!F.isDeclaration() && !F.hasFnAttribute(Attribute::Naked))
      Defined.push_back(&F);
  // A resolver runs before threads have their storage.
  for (GlobalIFunc &Chosen : M.ifuncs())
    erase(Defined, Chosen.getResolverFunction());
  Tables Shared(M);
  for (Function *F : Defined) {
    removeUnreachableBlocks(*F);
    FunctionCounter(*F, Shared, Vectorised).run();
  }
  removeMarks(M, OperationsMark);
  removeMarks(M, ElementMark);
  Shared.registerCounters();
}

} // namespace depragma::count
