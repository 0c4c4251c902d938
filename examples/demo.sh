#!/bin/sh
# Well-known instructions, measured on this machine beside LLVM's model; why a loop is slow; and why
# a program is.
set -eu

show() {
	printf '\n$ %s\n' "$*"
	"$@"
}

cd "$(dirname "$0")"
show exg ADD32rr IMUL64rr SHL64ri POPCNT64rr CRC32r64r64 MOV64rm \
	PADDDrr PSHUFBrr PMULLDrr ADDPSrr MULPSrr DIVPSrr
show exg dot-product.s

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cc -O2 -g table.c -o "$work/table"
cd "$work"
show exg -- ./table
