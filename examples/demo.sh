#!/bin/sh
# A dozen well-known instructions, measured on this machine, beside LLVM's model of them.
set -eu

exg-gen --mode latency,throughput \
	--opcode ADD32rr,IMUL64rr,SHL64ri,POPCNT64rr,CRC32r64r64,MOV64rm \
	--opcode PADDDrr,PSHUFBrr,PMULLDrr,ADDPSrr,MULPSrr,DIVPSrr |
	exg-asm | exg-run | exg-report --format table
