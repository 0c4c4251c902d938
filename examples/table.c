/* A slow program to try exg on: cc -O2 -g table.c -o table && exg -- ./table */
#include <stdio.h>
#include <stdlib.h>

enum { NODES = 1 << 21, BUCKETS = 1 << 15, LOOKUPS = 60000, SCORES = 1 << 20, ROUNDS = 60 };

static struct node {
	struct node *next;
	long key;
	char name[48];
} *buckets[BUCKETS];
static int scores[SCORES], kept[SCORES];

static unsigned long hash(unsigned long key)
{
	key *= 0x9e3779b97f4a7c15;
	return ((key ^ key >> 32) * 0x9e3779b97f4a7c15 >> 40) % BUCKETS;
}

static void grow(struct node *nodes)
{
	for (long i = 0; i < NODES; i++) {
		nodes[i] = (struct node){.next = buckets[hash(i)], .key = i};
		buckets[hash(i)] = &nodes[i];
	}
}

static struct node *find(long key)
{
	struct node *node = buckets[hash(key)];

	while (node && node->key != key)
		node = node->next;
	return node;
}

static long keep(int least)
{
	long count = 0;

	for (long i = 0; i < SCORES; i++)
		if (scores[i] >= least)
			kept[count++] = scores[i];
	return count;
}

int main(void)
{
	struct node *nodes = malloc(NODES * sizeof *nodes);
	long found = 0;

	if (!nodes)
		return 1;
	grow(nodes);
	for (long i = 0; i < LOOKUPS; i++)
		found += find(rand() % NODES) != NULL;
	for (long i = 0; i < SCORES; i++)
		scores[i] = rand() % 1000;
	for (int round = 0; round < ROUNDS; round++)
		found += keep(470 + round);
	printf("%ld\n", found + kept[0]);
	return 0;
}
