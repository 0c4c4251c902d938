/* recorder.h: decides how long a loop's recording is, and how it can be ended there. */
#ifndef EXG_CAPTURE_RECORDER_H
#define EXG_CAPTURE_RECORDER_H

#include "capture/stretch.h"

enum exg_recorded {
	EXG_NOT_RECORDED,
	EXG_RECORDED_WITH_COUNTER, /* which had to go where it adds to the loop's time */
	EXG_RECORDED,
};

/* Narrows the stretch's first and last position to those of the recording, which starts empty. */
enum exg_recorded exg_record_stretch(struct exg_block_trace *trace, struct exg_stretch *stretch,
                                     struct exg_recording *recording);

#endif
