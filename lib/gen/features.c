#include "gen/features.h"

#include "x86/patterns.h"

struct feature_row {
	const char *patterns, *feature;
};

static const char tile_opcodes[] = "LDTILECFG STTILECFG TILE* TDP* TCMM* TCVT* TMMULT* TCONJ* "
				   "TTRANSPOSE* TT[CDM]* T2RPN*";

/* SIGILL tells of most missing instructions. These would run as another one, or are whole
 * families that no run need try. The first match counts. */
static const struct feature_row features[] = {
	{"LZCNT*", "lzcnt"},
	{"TZCNT*", "bmi"},
	{"PREFETCH PREFETCHW", "prfchw"},
	{"PREFETCHWT1", "prefetchwt1"},
	{"PREFETCHIT?", "prefetchi"},
	{"PREFETCHRST2 MOVRS* VMOVRS*", "movrs"},
	{"CLDEMOTE", "cldemote"},
	{"CLFLUSHOPT", "clflushopt"},
	{"CLWB", "clwb"},
	{"CLZERO*", "clzero"},
	{"MONITORX*", "mwaitx"},
	{"TPAUSE UMWAIT UMONITOR*", "waitpkg"},
	{"RDPID*", "rdpid"},
	{"PTWRITE*", "ptwrite"},
	{"CLUI STUI TESTUI", "uintr"},
	{"XSUSLDTRK XRESLDTRK", "tsxldtrk"},
	{"SERIALIZE", "serialize"},
	{"AES*KL ENCODEKEY*", "kl"},
	{"MOVNTS[SD] EXTRQ* INSERTQ*", "sse4a"},
	{"VF*[PS][SD]4*", "fma4"},
	{"VPERMIL2P*", "xop"},
	{"V4F* VP4DP* VEXP2* VRCP28* VRSQRT28* V*PF[01]*", "avx512er"},
	{tile_opcodes, "amx-tile"},
};

/* Families of EVEX instructions, by mnemonic. The first match counts. */
static const struct feature_row evex_features[] = {
	{"vcvtph2ps vcvtps2ph", "avx512f"},
	{"vcvtne*bf16* vdpbf16ps", "avx512bf16"},
	{"vpdpbusd* vpdpwssd*", "avx512vnni"},
	{"v*bf16* vcvt*[bh]f8* vcvt*ibs vcvt*iubs vcvtt*s vcvtt*s[xy] vcvt2ps2phx vminmax* v*comx* "
         "vdpphps vpdp* vmpsadbw",
         "avx10.2"},
	{"v*[ps]h v*2ph[xyz]* v*2sh[lq] vfpclassph? vcvt[ps]h2* vcvtt[ps]h2* vmovw", "avx512fp16"},
	{"vp2intersect*", "avx512vp2intersect"},
	{"*", "avx512f"},
};

/* What an opcode needs besides the feature of its encoding. The first match counts. */
static const struct feature_row extensions[] = {
	{"GF2P8* VGF2P8*", "gfni"},
	{"SHA1* SHA256*", "sha"},
	{"VSHA512*", "sha512"},
	{"VSM3*", "sm3"},
	{"VSM4*", "sm4"},
	{"VAES*[YZ]*r[rm]", "vaes"},
	{"VPCLMULQDQ[YZ]*", "vpclmulqdq"},
	{"VPMADD52*Z*", "avx512ifma"},
	{"VPMADD52*", "avxifma"},
	{"VPERMBZ* VPERM[IT]2BZ* VPMULTISHIFTQB*", "avx512vbmi"},
	{"VPCOMPRESS[BW]* VPEXPAND[BW]* VPSH[LR]D*Z*", "avx512vbmi2"},
	{"VPOPCNT[BW]* VPSHUFBITQMB*", "avx512bitalg"},
	{"VPOPCNT[DQ]*", "avx512vpopcntdq"},
	{"VMOVZP[DW]ILo2P[DW]IZ*", "avx10.2"},
	{"VPDP*Z* VCVTNE*Z*", NULL}, /* evex_features has these */
	{"VPDPBUSD* VPDPWSSD*", "avxvnni"},
	{"VPDPB*", "avxvnniint8"},
	{"VPDPW*", "avxvnniint16"},
	{"VBCSTNE* VCVTNE*", "avxneconvert"},
	{"CMPCCXADD*", "cmpccxadd"},
	{"AADD[36]* AAND[36]* AOR[36]* AXOR[36]*", "raoint"},
	{"MOVDIRI*", "movdiri"},
	{"MOVDIR64B*", "movdir64b"},
};

static const char *look_up(const struct feature_row *rows, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (exg_matches(rows[i].patterns, name))
			return rows[i].feature;
	return NULL;
}

static const char *main_feature(const struct exg_tested *tested)
{
	const char *name = tested->info.name;
	const char *listed = look_up(features, EXG_COUNT(features), name);
	bool vector = exg_tested_uses_file(tested, EXG_FILE_VECTOR);

	/* APX gave EVEX forms to instructions that are not vector ones. */
	if (tested->encoding == EXG_REX2 ||
	    (tested->encoding == EXG_EVEX && (name[0] != 'V' || exg_matches("*_EVEX", name))))
		return "egpr";
	if (listed)
		return listed;
	if (tested->encoding == EXG_EVEX || exg_tested_uses_file(tested, EXG_FILE_MASK))
		return look_up(evex_features, EXG_COUNT(evex_features), tested->mnemonic);
	if (tested->encoding == EXG_XOP)
		return vector ? "xop" : exg_matches("*LWP*", name) ? "lwp" : "tbm";
	return tested->encoding == EXG_VEX && vector ? "avx" : NULL;
}

struct exg_needs exg_needs_of(const struct exg_tested *tested)
{
	const char *found[] = {main_feature(tested),
	                       look_up(extensions, EXG_COUNT(extensions), tested->info.name)};
	struct exg_needs needs = {0};

	for (size_t i = 0; i < EXG_COUNT(found); i++)
		if (found[i])
			needs.features[needs.count++] = found[i];
	return needs;
}

bool exg_uses_tiles(const struct exg_tested *tested)
{
	return exg_matches(tile_opcodes, tested->info.name);
}
