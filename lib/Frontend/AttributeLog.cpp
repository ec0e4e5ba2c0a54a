//===- AttributeLog.cpp - How functions are to be compiled ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Frontend/AttributeLog.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace depragma {

static bool bearsOnCode(StringRef Name) {
  return Name.starts_with("no_sanitize") ||
         llvm::is_contained({"target", "target_clones", "optimize", "optnone",
                             "flatten", "min_vector_width",
                             "no_address_safety_analysis",
                             "disable_sanitizer_instrumentation",
                             "no_instrument_function", "no_stack_protector"},
                            Name);
}

void AttributeLog::record(const Token &Tok, const Preprocessor &PP) {
  const int Change = Tok.is(tok::l_paren) - Tok.is(tok::r_paren);
  if (ArgumentDepth && (*ArgumentDepth > 0 || Change > 0)) {
    All.back().Text += PP.getSpelling(Tok) + (Tok.is(tok::comma) ? " " : "");
    *ArgumentDepth += Change;
    return;
  }
  ArgumentDepth.reset();
  if (Tok.is(tok::kw___attribute))
    Depth = 0;
  else if (Depth && (*Depth += Change) <= 0)
    Depth.reset();

  const IdentifierInfo *Word =
      Tok.is(tok::identifier) ? Tok.getIdentifierInfo() : nullptr;
  if (Word && (Depth == 2 || Scope == 2) &&
      bearsOnCode(Word->getName().trim('_'))) {
    All.push_back({Word->getName().str(), Delimiter, {}});
    ++Open;
    ArgumentDepth = 0;
  }
  Scope = Word && (Word->isStr("gnu") || Word->isStr("__gnu__") ||
                   Word->isStr("clang"))
              ? 1
          : Scope == 1 && Tok.is(tok::coloncolon) ? 2
                                                  : 0;
  if (!Tok.isOneOf(tok::semi, tok::l_brace, tok::r_brace))
    return;
  Delimiter = Tok.getLocation();
  for (Attribute &Each : MutableArrayRef(All).take_back(std::exchange(Open, 0)))
    Each.Before = Delimiter;
}

std::vector<StringRef> AttributeLog::of(const FunctionDecl *Function) const {
  const SourceManager &SM = Function->getASTContext().getSourceManager();
  std::vector<StringRef> Found;
  for (const FunctionDecl *Declaration : Function->redecls()) {
    const SourceLocation Name = Declaration->getLocation();
    const auto First = llvm::partition_point(All, [&](const Attribute &Each) {
      return Each.Before.isValid() &&
             SM.isBeforeInTranslationUnit(Each.Before, Name);
    });
    for (const Attribute &Each : llvm::make_range(First, All.end())) {
      if (Each.After.isValid() &&
          SM.isBeforeInTranslationUnit(Name, Each.After))
        break;
      if (!llvm::is_contained(Found, Each.Text))
        Found.emplace_back(Each.Text);
    }
  }
  return Found;
}

} // namespace depragma
