//===- Lower.h - From plans to edits ----------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_LOWER_LOWER_H
#define DEPRAGMA_LOWER_LOWER_H

#include "depragma/Analysis/Plan.h"
#include "depragma/Edit/Edits.h"

namespace depragma {

/// Adds the edits that replace every directive of the file by calls to the
/// runtime, and that guard the configurations in which there would be others.
void lower(const ParsedFile &File, const FilePlan &Plans, Edits &Out);

} // namespace depragma

#endif
