//===- plain.c - Old code that declares the routines itself ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

int omp_get_thread_num(void);
void omp_set_num_threads(int);

int plain_thread_num(void) { return omp_get_thread_num(); }
void plain_set_threads(int threads) { omp_set_num_threads(threads); }
