/* A round-robin tournament: in each round, every node has at most one partner. */
#include "lib/ping/survey.h"

/* With fewer partners, a node could not be told from the ones that it met. */
enum { FEWEST_ROUNDS = 3 };

int rounds_for_all_pairs(int nodes)
{
    return nodes < 2 ? 0 : nodes - 1 + nodes % 2;
}

int rounds_by_default(int nodes)
{
    int rounds = 1;
    while (1 << (rounds - 1) < nodes)
        rounds++;
    return smaller(larger(rounds, FEWEST_ROUNDS), rounds_for_all_pairs(nodes));
}

int partner_in_round(int node, int nodes, int round, int rounds)
{
    int seats = rounds_for_all_pairs(nodes);
    if (seats == 0)
        return -1;
    /* The chosen rounds are spread over the tournament, so that partners are near and far. */
    int turn = (int)((int64_t)round * seats / rounds);
    int partner = node == seats ? turn : ((2 * turn - node) % seats + seats) % seats;
    if (partner == node)
        partner = seats;
    return partner < nodes ? partner : -1;
}
