//===- Module.cpp - A file's part of the companion ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Module.h"

using namespace clang;

namespace depragma::cuda {

void Module::defineFunctions() {
  // Each definition may add to the list.
  while (!Pending.empty())
    for (const auto &Each : std::exchange(Pending, {}))
      defineFunction(Each);
}

void Module::noteAtomic(QualType T) {
  const TypeInfo Layout = AST.getTypeInfo(T);
  LocksAddresses |= (Layout.Width != 32 && Layout.Width != 64) ||
                    Layout.Align != Layout.Width;
}

/// The line that tells the runtime of the companion, unless its entry points
/// say all that there is to say.
Text Module::joinProgram() const {
  std::vector<Text> Traits;
  if (Cx.Kernels.ExportsUseHeap)
    Traits.emplace_back("dp::offers_heap_user");
  if (Cx.Kernels.ExportsRecurse)
    Traits.emplace_back("dp::offers_recursion");
  if (Cx.Kernels.ExportsImport)
    Traits.emplace_back("dp::offers_importer");
  if (LocksAddresses)
    Traits.emplace_back("dp::locks_addresses");
  if (AsksDeviceNumber)
    Traits.emplace_back("dp::asks_device_number");
  if (Traits.empty() && Cx.Kernels.Exports.empty())
    return {};
  return Write("static const int dp_joined = dp::join_program<$traits>();",
               Traits.empty() ? "0" : join(Traits, " | "));
}

Text Module::print(StringRef Namespace) {
  defineFunctions();
  auto Lines = [](const auto &Each) {
    Text Result;
    for (const Text &Line : Each)
      Result.addLine(Line);
    return Result;
  };
  std::vector<Text> Records;
  for (const RecordDecl *Record : Defined)
    Records.push_back(printRecord(Record));
  Text Forward;
  for (const RecordDecl *Record : Declared)
    Forward.addLine(Write("$kind $name;",
                          Record->isUnion() ? "union" : "struct",
                          globalName(Record)));
  Text Undefines;
  for (const IdentifierInfo *Name : llvm::make_first_range(Macros))
    Undefines.addLine("#undef " + Name->getName().str());

  std::vector<Text> Parts{
      Forward.addLine(Lines(llvm::make_second_range(Aliases))),
      Lines(llvm::make_second_range(Scalars)), Lines(Prototypes)};
  llvm::append_range(Parts, Records);
  Parts.push_back(Lines(llvm::make_second_range(Objects)));
  llvm::append_range(Parts, llvm::concat<Text>(Reducers, Definitions));
  // The kernels and launchers of a source have names that nothing else takes.
  const bool NeedsNamespace = !llvm::all_of(Parts, std::mem_fn(&Text::empty)) ||
                              !joinProgram().empty() || Cx.File.isHeader() ||
                              Cx.File.Unit.IncludesRuntime;
  llvm::append_range(Parts, Kernels);
  Parts.push_back(joinProgram());
  if (NeedsNamespace) {
    Parts.insert(Parts.begin(), Write("namespace $name::gpu {", Namespace));
    Parts.push_back(Write("} // namespace $name::gpu", Namespace));
  }
  Parts.insert(Parts.begin(), printMacros());
  Parts.push_back(Undefines);
  llvm::erase_if(Parts, [](const Text &Part) { return Part.empty(); });
  return join(Parts, "\n\n") + "\n";
}

} // namespace depragma::cuda
