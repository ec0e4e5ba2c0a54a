//===- Count.h - Making a program count its own work ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   Clang's IR --Flatten--> --Instrument--> the usual optimisations
//                              |       \
//                           Traffic   Loops
//
// All of this runs before any optimisation, when the IR still has one
// instruction for each operation of the source. Whatever the optimiser does
// afterwards must keep the counters' values.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_TOOLS_COUNT_COUNT_H
#define DEPRAGMA_TOOLS_COUNT_COUNT_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PassManager.h"
#include <string>
#include <vector>

namespace depragma::count {

//--- Flatten.cpp --------------------------------------------------------------

/// Marks what is to be counted, and then inlines small functions and moves
/// local scalars to registers, so that each address shows where it comes from.
void flatten(llvm::Module &M, llvm::FunctionAnalysisManager &Analyses);

/// Calls that stand for FP64 and FP32 operations, and that pass on the address
/// of an array's element.
inline constexpr llvm::StringLiteral OperationsMark = "depragma.operations";
inline constexpr llvm::StringLiteral ElementMark = "depragma.element";
/// Metadata on the load of a lambda's capture.
inline constexpr llvm::StringLiteral CaptureMark = "depragma.capture";
/// An attribute of the functions that the runtime calls with a region's data.
inline constexpr llvm::StringLiteral BodyMark = "depragma-body";

const llvm::CallInst *asMark(const llvm::Value *V, llvm::StringRef Mark);
/// Whether it comes from the runtime's headers, and stands for no user's code.
bool isBookkeeping(const llvm::Instruction &I);
bool isRuntimeFunction(llvm::StringRef Name);

//--- Traffic.cpp --------------------------------------------------------------

/// Tells the accesses that are traffic from those to variables.
class Traffic {
public:
  /// `Variables` has a bit for each argument that points to a variable.
  Traffic(const llvm::LoopInfo &Loops, llvm::Instruction *Variables)
      : Loops(Loops), Variables(Variables) {}

  /// An `i1`, which is mostly a constant.
  llvm::Value *at(llvm::Value *Address);

private:
  llvm::Value *decide(llvm::Value *Object, llvm::Value *Address);
  llvm::Value *merge(llvm::PHINode &Phi);

  const llvm::LoopInfo &Loops;
  llvm::Instruction *Variables;
  llvm::DenseMap<llvm::Value *, llvm::Value *> Known;
};

/// Whether `Address` is in a local array that is too small to leave the cache.
bool isInSmallLocal(llvm::Value *Address, const llvm::DataLayout &Layout);

//--- Loops.cpp ----------------------------------------------------------------

/// FILE:LINE, or nothing.
std::string placeOf(const llvm::DebugLoc &Where);

/// "strided", "indirect" or nothing: how `Address` moves in the loop `L`.
llvm::StringRef patternOf(llvm::Value *Address, const llvm::Loop &L,
                          Traffic &Accesses);

/// What the real compiler has said of the same source's loops.
class Remarks {
public:
  /// Each line of the file has a file's name, a line number, and why the loop
  /// there is not vectorised, with tabs between. No reason means that it is.
  explicit Remarks(llvm::StringRef Path);

  /// Empty if it is vectorised, and nothing if the compiler has not spoken of
  /// it, which mostly means that it has been unrolled.
  std::optional<llvm::StringRef> whyScalar(const llvm::Loop &L) const;

private:
  struct Remark {
    std::string File;
    unsigned Line = 0;
    std::string Reason;
  };
  std::vector<Remark> All;
  bool IsKnown = false;
};

//--- Instrument.cpp -----------------------------------------------------------

/// Turns the marks and the traffic into counters and probes of the cache model.
/// runtime/profile/counting.h has the other side.
void instrument(llvm::Module &M, const Remarks &Vectorised);

} // namespace depragma::count

#endif
