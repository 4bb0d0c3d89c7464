/*
 * The times of the Python peers, from the file that STARSPEC_BENCH_PEERS names. peers.py prints its lines: a case, a
 * peer, the seconds and a checksum of the result, with tabs between them.
 */
#ifndef STARSPEC_BENCH_PEERS_H
#define STARSPEC_BENCH_PEERS_H

/* Gives 0 if that peer has not run the case. Ends the program if its checksum is another. */
double peer_seconds(const char *name, const char *peer, double checksum);
/* Reports a row for each peer that has run the case. The target is over the fastest. */
void peers_report(const char *name, double seconds, double checksum, double target);

#endif
