/* Solves random formulas of three literals a clause, at the ratio where they are hardest. */
#include <stdio.h>
#include "picosat.h"

enum { VARIABLES = 190, CLAUSES = VARIABLES * 426 / 100, FORMULAS = 12 };

int main(void) {
    unsigned state = 1;
    for (int formula = 0; formula < FORMULAS; formula++) {
        PicoSAT *solver = picosat_init();
        for (int clause = 0; clause < CLAUSES; clause++) {
            for (int literal = 0; literal < 3; literal++) {
                state = state * 1664525 + 1013904223;
                int variable = (state >> 8) % VARIABLES + 1;
                picosat_add(solver, state >> 31 ? variable : -variable);
            }
            picosat_add(solver, 0);
        }
        int answer = picosat_sat(solver, -1);
        printf("%d after %llu\n", answer, picosat_propagations(solver));
        picosat_reset(solver);
    }
}
