// Rank R takes 100 (R + 1) steps of 10 ticks each. Only rank 2 writes a checkpoint.
#include <openmpi/mpi.h>

#include "program.h"

static long rounds_per_step;

FUNCTION void step(void) {
  spin(rounds_per_step);
  ticks(10);
}

FUNCTION void checkpoint(void) { ticks(7); }

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  rounds_per_step = atol(argv[1]);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int steps = 100 * (rank + 1);
  for (int done = 0; done < steps; ++done) step();
  if (rank == 2) checkpoint();
  int all_steps = 0;
  MPI_Reduce(&steps, &all_steps, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("%d steps\n", all_steps);
  return MPI_Finalize();
}
