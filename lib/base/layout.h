/* layout.h: the addresses and registers that the stages agree on; exg(5) describes them. */
#ifndef EXG_BASE_LAYOUT_H
#define EXG_BASE_LAYOUT_H

/* Always mapped. Generated snippets keep their data here, and LIVEIN RDI points at it. */
#define EXG_SCRATCH_ADDRESS 0x10000000u
#define EXG_SCRATCH_SIZE 0x100000u

/* Where exg-asm places symbols that a snippet names and does not define. */
#define EXG_DATA_ADDRESS 0x20000000u
#define EXG_DATA_SIZE 0x1000000u

/* Snippets for uops mode leave these to the streams that block ports: general and vector
 * registers 13 to 15, and the last KiB of the first scratch page. */
#define EXG_FIRST_BLOCKER_REGISTER 13u
#define EXG_BLOCKER_ADDRESS (EXG_SCRATCH_ADDRESS + 0xc00u)

#endif
