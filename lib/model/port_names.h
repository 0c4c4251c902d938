/* port_names.h: between the hardware's names for ports (P0, FP1, LD) and a model's units. */
#ifndef EXG_MODEL_PORT_NAMES_H
#define EXG_MODEL_PORT_NAMES_H

#include "model/model.h"

/* Fills in the model's unit_ports. */
void exg_name_ports(struct exg_model *model);

/* The units behind names joined by +. 0 when the model lacks one of them. */
exg_units exg_units_of_ports(const struct exg_model *model, const char *ports);
/* The first resource that has just these units, or 0. */
unsigned exg_resource_of_units(const struct exg_model *model, exg_units units);
/* Appends the units' names, joined by +. */
void exg_units_describe(const struct exg_model *model, exg_units units, struct exg_buffer *out);

enum exg_port_evidence {
	EXG_COUNTS_CYCLES,
	EXG_COUNTS_OPERATIONS, /* each of which a model may charge several cycles for */
	EXG_COUNTS_DISPATCHES, /* operations too, even those that need no unit */
};

/* The units that a key of the ports column stands for, or 0. Besides the hardware's names, a key
 * may be what llvm-exegesis writes: a resource's index or name, or one of its own names. */
exg_units exg_units_of_key(const struct exg_model *model, const char *key,
                           enum exg_port_evidence *evidence);

/* Appends the hardware's name for such a key, or the key if it has none. */
void exg_key_describe(const struct exg_model *model, const char *key, struct exg_buffer *out);

#endif
