#!/bin/sh
# Well-known instructions, measured on this machine beside LLVM's model, and why a loop is slow.
set -eu

show() {
	printf '\n$ %s\n' "$*"
	"$@"
}

cd "$(dirname "$0")"
show exg ADD32rr IMUL64rr SHL64ri POPCNT64rr CRC32r64r64 MOV64rm \
	PADDDrr PSHUFBrr PMULLDrr ADDPSrr MULPSrr DIVPSrr
show exg dot-product.s
