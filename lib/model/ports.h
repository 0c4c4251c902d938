/* ports.h: a row's ports against the resources of a class. */
#ifndef EXG_MODEL_PORTS_H
#define EXG_MODEL_PORTS_H

#include "model/port_readings.h"

enum exg_ports_outcome {
	EXG_PORTS_NOT_COMPARED,
	EXG_PORTS_AGREE,
	/* The right ports for more cycles, which is how models describe a unit behind a port. */
	EXG_PORTS_HELD_LONGER,
	EXG_PORTS_MODEL_HIGH,
	EXG_PORTS_MODEL_LOW,
};

struct exg_ports_comparison {
	enum exg_ports_outcome outcome;
	bool unmapped;           /* the row names a port that the model has no resource for */
	double distance_squared; /* between the pressures, over all that was compared */
	exg_units used;          /* the units that the row shows at work */
	exg_units differing;     /* those on which the model is off */
};

/* Counted ports are held against idealized pressure, key by key. Inferred sets are held against
 * the class's own sets, for each kind of unit that the row names. */
struct exg_ports_comparison exg_ports_compare(const struct exg_model *model,
                                              const struct exg_class *class,
                                              const struct exg_port_readings *readings);
/* Appends the class's demands as the ports column would have them. */
void exg_ports_of_class(const struct exg_model *model, const struct exg_class *class,
                        struct exg_buffer *out);

#endif
