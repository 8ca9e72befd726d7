/* The election of models/practical/raft.rs with PreVote and CheckQuorum, on the unreliable network:
 * N servers, TERMS terms and up to RESTARTS restarts. With VOTES_TWICE a server votes for all who ask.
 *
 * A message that has been sent may arrive any number of times or never, so a mailbox is a set of bits
 * that only grows. A server's timers follow from its office and its storage from its term and vote,
 * so neither is stored. Each handler is one step and leaves its scratch variables zero, so the states
 * are those that hustings has under --no-reduce. A run ends when a server passes the last term. */
#ifndef N
#define N 3
#endif
#ifndef TERMS
#define TERMS 1
#endif
#ifndef RESTARTS
#define RESTARTS 1
#endif
#ifndef VOTES_TWICE
#define VOTES_TWICE 0
#endif
#if N < 2 || N > 8 || N * (TERMS + 2) > 31
#error too few servers, or too many servers or terms for the sets of bits
#endif
#if N * (TERMS + 2) <= 8
#define BITS byte
#elif N * (TERMS + 2) <= 15
#define BITS short
#else
#define BITS int
#endif

#define REQUEST_PREVOTE 0
#define PREVOTE 1
#define REQUEST_VOTE 2
#define VOTE 3
#define HEARTBEAT 4
#define ACK 5
#define REFUSAL 6
#define MAIL(server, kind) mail[7 * (server) + (kind)]
#define SEND(to, kind, its) MAIL(to, kind) = MAIL(to, kind) | 1 << ((its) * N + _pid)

#define WAITING 0
#define PRECANDIDATE 1
#define CANDIDATE 2
#define FOLLOWING 3
#define LEADER 4
#define HAS_LEADER (office[_pid] >= FOLLOWING)
#define IS_UP (!is_over && !(down >> _pid & 1))

BITS mail[7 * N], rest;
/* A vote is 0 for none, or else the seat plus 1. */
byte term[N], vote[N], office[N], voters[N], down, restarts;
bool is_over;
hidden byte i, at, src, its_term, count;

inline broadcast(kind, its)
{
	for (i : 0 .. N - 1) {
		if
		:: i != _pid -> SEND(i, kind, its)
		:: else
		fi
	}
}

inline take(next, servers)
{
	office[_pid] = next;
	voters[_pid] = servers
}

inline count_voters()
{
	count = 0;
	for (i : 0 .. N - 1) { count = count + (voters[_pid] >> i & 1) }
}

inline count_votes()
{
	count_voters();
	if
	:: 2 * count > N && office[_pid] == PRECANDIDATE ->
		term[_pid]++;
		vote[_pid] = _pid + 1;
		take(CANDIDATE, 1 << _pid);
		broadcast(REQUEST_VOTE, term[_pid]);
		if
		:: term[_pid] > TERMS -> is_over = true; for (i : 0 .. 6) { MAIL(_pid, i) = 0 }
		:: else
		fi
	:: 2 * count > N && office[_pid] == CANDIDATE ->
		for (i : 0 .. N - 1) { assert(office[i] != LEADER || term[i] != term[_pid]) };	/* one leader a term */
		take(LEADER, 1 << _pid);
		broadcast(HEARTBEAT, term[_pid])
	:: else
	fi
}

inline answer(kind)
{
	if
	:: kind >= REQUEST_VOTE && its_term > term[_pid] -> term[_pid] = its_term; vote[_pid] = 0; take(WAITING, 0)
	:: else
	fi;
	if
	:: kind == REQUEST_PREVOTE && its_term > term[_pid] && !HAS_LEADER -> SEND(src, PREVOTE, its_term)
	:: kind == REQUEST_VOTE && its_term == term[_pid] && (VOTES_TWICE || vote[_pid] == 0 || vote[_pid] == src + 1) ->
		vote[_pid] = src + 1;
		SEND(src, VOTE, its_term)
	:: kind == HEARTBEAT && its_term == term[_pid] -> take(FOLLOWING, 0); SEND(src, ACK, its_term)
	:: kind == PREVOTE && office[_pid] == PRECANDIDATE && its_term == term[_pid] + 1 ||
		(kind == VOTE && office[_pid] == CANDIDATE || kind == ACK && office[_pid] == LEADER) && its_term == term[_pid] ->
		voters[_pid] = voters[_pid] | 1 << src;
		count_votes()
	:: else ->
		if
		:: kind == REQUEST_PREVOTE || kind == REQUEST_VOTE || kind == HEARTBEAT -> SEND(src, REFUSAL, term[_pid])
		:: else
		fi
	fi
}

/* Handles any one message of this kind: the lowest bit that is left of `rest`. */
inline receive(kind)
{
	rest = MAIL(_pid, kind);
	do
	:: rest & (rest - 1) -> rest = rest & (rest - 1)
	:: break
	od;
	skip;
	d_step {
		at = 0;
		do
		:: rest >> at & 1 -> break
		:: else -> at++
		od;
		rest = 0;
		src = at % N;
		its_term = at / N;
		if
		:: kind == REQUEST_VOTE && its_term > term[_pid] && HAS_LEADER
		:: else -> answer(kind)
		fi
	}
}

active [N] proctype server()
{
end:	do
	:: d_step {
		IS_UP && office[_pid] != LEADER ->
		take(PRECANDIDATE, 1 << _pid);
		broadcast(REQUEST_PREVOTE, term[_pid] + 1);
		skip
	}
	:: d_step { IS_UP && office[_pid] == FOLLOWING -> take(WAITING, 0) }
	:: d_step {
		IS_UP && office[_pid] == LEADER ->
		count_voters();
		if
		:: 2 * count > N -> take(LEADER, 1 << _pid)
		:: else -> take(WAITING, 0)
		fi
	}
	:: d_step { IS_UP && restarts < RESTARTS -> restarts++; down = down | 1 << _pid }
	:: d_step {
		!is_over && down >> _pid & 1 ->
		down = down & ~(1 << _pid);
		take(WAITING, 0)
	}
	:: atomic { IS_UP && MAIL(_pid, REQUEST_PREVOTE) -> receive(REQUEST_PREVOTE) }
	:: atomic { IS_UP && MAIL(_pid, PREVOTE) -> receive(PREVOTE) }
	:: atomic { IS_UP && MAIL(_pid, REQUEST_VOTE) -> receive(REQUEST_VOTE) }
	:: atomic { IS_UP && MAIL(_pid, VOTE) -> receive(VOTE) }
	:: atomic { IS_UP && MAIL(_pid, HEARTBEAT) -> receive(HEARTBEAT) }
	:: atomic { IS_UP && MAIL(_pid, ACK) -> receive(ACK) }
	:: atomic { IS_UP && MAIL(_pid, REFUSAL) -> receive(REFUSAL) }
	od
}
