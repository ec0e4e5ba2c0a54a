//===- Execution.cpp - What a group's leader does for it ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   k = next(queue);   -->   if (threadIdx.x == 0) {
//                              k = next(queue);
//                            }
//                            dp::block::broadcast(k);
//
//===----------------------------------------------------------------------===//

#include "Printer.h"

using namespace clang;

namespace depragma::cuda {

const Execution *Printer::executionOf(const Stmt *S) const {
  return Group == Level::Thread ? nullptr : Code->executionOf(S);
}

Level Printer::runnerOf(const Stmt *S) const {
  const Execution *Own = executionOf(S);
  return Own && Own->Who == Execution::By::AllThreads && !Own->Call
             ? Level::Thread
             : Group;
}

Text Printer::barrier(Level Of) {
  return Of == Level::Thread ? ""
         : Of == Level::Warp ? "__syncwarp();"
                             : "__syncthreads();";
}

Text Printer::collectiveCall(const Stmt *S) {
  const Execution *Own = executionOf(S);
  const CallExpr *Call = Own ? Own->Call : nullptr;
  if (!Call || Bound.contains(Call))
    return {};
  const FunctionDecl *Callee = Call->getDirectCallee();
  Text Made = Write(
      "$routine($arguments);", M.collective(Callee, *Own->Callee),
      arguments(Callee, SmallVector<const Expr *>(Call->arguments()), false));
  Bound[Call] = {Call->getType()->isVoidType() ? "" : M.freshName("dp_result")};
  if (!Call->getType()->isVoidType())
    Made = Write("auto &&$name = $call", Bound[Call].Name, Made);
  return (Own->WaitsToCall ? barrier(Group) : Text()).addLine(Made);
}

Text Printer::header(const Expr *E, bool IsTested) {
  const Execution *Own = executionOf(E);
  if (!Own || Own->Who != Execution::By::Leader)
    return expression(E);
  std::vector<Text> Arguments{Write(IsTested ? "[&] { return bool($value); }"
                                             : "[&] { return ($value), 0; }",
                                    expression(E))};
  for (const ValueDecl *Changed : Own->Broadcast)
    Arguments.push_back(variable(Changed));
  return Write("$group::once($arguments)", groupName(Group),
               join(Arguments, ", "));
}

Text Printer::byLeader(ArrayRef<const Stmt *> Run,
                       llvm::function_ref<Text()> Print) {
  bool Waits = false;
  llvm::SetVector<const ValueDecl *> Changed;
  for (const Stmt *S : Run) {
    Waits |= executionOf(S)->WaitsFirst;
    Changed.insert_range(executionOf(S)->Broadcast);
  }
  // Only a nest that is all of its kernel has blocks of several dimensions.
  Level Own = Group;
  Text Inside;
  {
    llvm::SaveAndRestore Alone(Group, Level::Thread);
    Inside = Print();
  }
  std::vector<Text> Names;
  for (const ValueDecl *Variable : Changed)
    Names.push_back(variable(Variable));
  Text After = Names.empty() ? barrier(Own)
                             : Write("$group::broadcast($names);",
                                     groupName(Own), Write.list(Names, 30));
  return (Waits ? barrier(Own) : Text())
      .addLine(braced(Own == Level::Warp ? "if (threadIdx.x % 32 == 0)"
                                         : "if (threadIdx.x == 0)",
                      Inside))
      .addLine(executionOf(Run.back())->WaitsAfter ? After : Text());
}

} // namespace depragma::cuda
