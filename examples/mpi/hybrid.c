// MPI between ranks and OpenMP within each. Threads keep to their rank's CPUs.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   OMPI_CC=depragma-cc mpicc -fopenmp hybrid.c && mpirun -n 2 ./a.out

#define _GNU_SOURCE
#include <mpi.h>
#include <sched.h>
#include <stdio.h>

static cpu_set_t own_cpus(void) {
  cpu_set_t cpus;
  sched_getaffinity(0, sizeof cpus, &cpus);
  return cpus;
}

int main(int argc, char **argv) {
  int support, rank, ranks;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &support);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  cpu_set_t allowed = own_cpus();
  int threads = 0, strays = 0;
  long part = 0, sum;
#pragma omp parallel reduction(+ : threads, strays, part)
  {
    cpu_set_t used = own_cpus();
    CPU_OR(&used, &used, &allowed);
    strays += !CPU_EQUAL(&used, &allowed);
    threads++;
#pragma omp for
    for (int i = 1 + rank; i <= 1000; i += ranks)
      part += i;
  }
  MPI_Allreduce(&part, &sum, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  printf("rank %d: sum %ld, %d threads on %d CPUs, %d outside them\n", rank,
         sum, threads, CPU_COUNT(&allowed), strays);
  MPI_Finalize();
}
