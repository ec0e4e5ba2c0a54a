//===- Allocation.cpp - Private copies that an allocator serves -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   private(x) allocate(pool : x)
//   -->   int *x;
//         DP_ALLOCATED void *dp_x_storage = DP_ALLOCATE_LIKE(*x, pool, 1);
//
//===----------------------------------------------------------------------===//

#include "Host.h"
#include "depragma/Facts/Expressions.h"

using namespace clang;

namespace depragma::host {

void addAllocated(const Context &Cx, const Node &N, const PrivateCopy &Copy,
                  PrivateCode &Code) {
  const ValueDecl *Variable = Copy.Variable;
  const auto &[Allocator, Alignment] = *Copy.Allocation;
  std::string Name = Cx.name(Variable).str();
  std::string Pointer = Cx.isCxx() ? Cx.nameFor(Variable, "allocated") : Name;
  std::string Storage = Cx.nameFor(Variable, "storage");
  const std::string Own = alignmentOf(Cx, Variable);
  Code.Declarations.addLine(Cx.Write(
      R"(
    $declaration;
    DP_ALLOCATED void *$storage = DP_ALLOCATE_LIKE(*$pointer, $allocator, $alignment);
    $pointer = $cast;)",
      declareLike(Cx, N, Variable, "*" + Pointer), Storage, Pointer,
      Allocator ? Cx.clause(N, Allocator) : "0",
      Alignment     ? Cx.clause(N, Alignment)
      : Own.empty() ? "1"
                    : Own,
      Cx.pointerCast("__typeof__(" + Pointer + ")", Storage)));
  if (Copy.First)
    Code.Declarations.addLine(Cx.Write("DP_ASSIGN(*$pointer, $source);",
                                       Pointer,
                                       firstValueAddress(Cx, N, Copy)));
  if (Copy.Last)
    Code.LastValues.addLine(Cx.Write("DP_ASSIGN($original, $storage);",
                                     Cx.original(N, Variable), Storage));
  if (Cx.isCxx())
    Code.Declarations.addLine(Cx.Write(
        "DP_UNUSED __typeof__(*$pointer) &$name = *$pointer;", Pointer, Name));
}

void addUsedAllocators(const Context &Cx, const Node &N, PrivateCode &Code) {
  if (!N.is<ir::Launch>())
    return;
  for (const auto &[Handle, Space, Traits] : N.get<ir::Launch>()->Allocators) {
    const ConstantArrayType *Array =
        Traits ? Cx.File.AST.getAsConstantArrayType(N[Traits]->getType())
               : nullptr;
    Code.Declarations.addLine(
        Cx.Write("$name = omp_init_allocator($space, $count, $traits);",
                 Handle->getName(),
                 Space ? Cx.clause(N, Space) : "omp_default_mem_space",
                 std::to_string(Array ? Array->getZExtSize() : 0),
                 Array ? Cx.clause(N, Traits) : "0"));
    Code.Finish.addLine(
        Cx.Write("omp_destroy_allocator($name);", Handle->getName()));
  }
}

} // namespace depragma::host
