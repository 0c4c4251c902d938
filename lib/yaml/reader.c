/* reader.c: the documents of a file of llvm-exegesis's YAML, in turn. */
#include <pthread.h>

#include "yaml/private.h"

/* libyaml takes two thirds of the time, so more threads than this would only wait. */
enum { MOST_JOBS = 4 };

struct parse_job {
	struct exg_batch batch;
	pthread_t thread;
	bool running;
};

struct exg_benchmark_reader {
	struct exg_batcher batcher;
	struct parse_job jobs[MOST_JOBS]; /* a ring, from the one being handed out */
	size_t first, count;
	size_t handed_out;
};

struct exg_benchmark_reader *exg_benchmarks_open(struct exg_input *input)
{
	struct exg_benchmark_reader *reader = exg_alloc(1, sizeof *reader);

	reader->batcher.input = input;
	return reader;
}

static void *parse(void *batch)
{
	exg_batch_parse(batch);
	return NULL;
}

static void start_jobs(struct exg_benchmark_reader *reader)
{
	for (; reader->count < MOST_JOBS; reader->count++) {
		struct parse_job *job = &reader->jobs[(reader->first + reader->count) % MOST_JOBS];

		if (!exg_batch_cut(&reader->batcher, &job->batch, reader->count == 0))
			return;
		job->running = !reader->batcher.ended &&
		               pthread_create(&job->thread, NULL, parse, &job->batch) == 0;
		if (!job->running)
			parse(&job->batch);
	}
}

static struct exg_batch *await_first_job(struct exg_benchmark_reader *reader)
{
	struct parse_job *job = &reader->jobs[reader->first];

	if (job->running)
		pthread_join(job->thread, NULL);
	job->running = false;
	return &job->batch;
}

static void drop_first_job(struct exg_benchmark_reader *reader)
{
	exg_batch_free(await_first_job(reader));
	reader->first = (reader->first + 1) % MOST_JOBS;
	reader->count--;
	reader->handed_out = 0;
}

void exg_benchmarks_close(struct exg_benchmark_reader *reader)
{
	while (reader->count)
		drop_first_job(reader);
	exg_input_close(reader->batcher.input);
	exg_buffer_free(&reader->batcher.yaml);
	free(reader);
}

enum exg_read exg_benchmark_read(struct exg_benchmark_reader *reader,
                                 const struct exg_benchmark **benchmark, struct exg_error *error)
{
	for (;; drop_first_job(reader)) {
		if (reader->handed_out == 0)
			start_jobs(reader);
		if (reader->count == 0)
			return EXG_READ_END;

		const struct exg_batch *batch = await_first_job(reader);

		if (reader->handed_out < batch->benchmarks.count) {
			*benchmark = &batch->benchmarks.items[reader->handed_out++];
			return EXG_READ_OK;
		}
		if (batch->failed) {
			*error = batch->error;
			return EXG_READ_FAILED;
		}
	}
}
