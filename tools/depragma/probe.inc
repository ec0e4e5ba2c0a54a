/* Makes a preprocessor print the macros that tell its language and standard.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
 *
 * This is not C. A name that is no macro comes out as it is. */
depragma_probe "__cplusplus" __cplusplus "__clang__" __clang__
"__STDC__" __STDC__ "__STDC_VERSION__" __STDC_VERSION__
"__STRICT_ANSI__" __STRICT_ANSI__ ;
