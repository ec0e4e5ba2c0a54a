/* restore_macros.h - Undoes hide_macros.h
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

DP_EACH_WORD(DP_POP_MACRO)

#pragma pack(pop)
